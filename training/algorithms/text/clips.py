"""Short clips of each option, as the agent's frozen features."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from agent.hierarchy import Agent
from agent.memory import TICK
from agent.text_goals import CLIP_FRAMES
from training.algorithms.shelf import Shelf

_AT_ONCE = 256  # frames


@dataclass(frozen=True)
class Clips:
    features: Tensor  # [n, CLIP_FRAMES, features]
    options: Tensor  # [n]


def draw_clips(
    agent: Agent, shelf: Shelf, held_out: bool, each: int, rng: np.random.Generator
) -> Clips:
    """So many of every option that the lessons show, with their frames a tick apart."""
    rows = shelf.rows
    options, gaps = np.array(rows["intent"]["option"]), np.diff(rows["step"], prepend=2**40)
    spans = np.cumsum((gaps <= 0) | (np.diff(options, prepend=-1) != 0))
    clock, usable = np.cumsum(gaps.clip(min=1)), rows["held_out"] == held_out
    drawn = [
        rng.choice(np.flatnonzero(usable & (options == option)), each)
        for option in np.unique(options[usable])
    ]
    firsts = np.array(drawn, int).reshape(-1, 1)
    places = np.searchsorted(clock, clock[firsts] + TICK * np.arange(CLIP_FRAMES))
    # A clip that would run past its option's end holds the last frame.
    places = np.minimum(places, np.searchsorted(spans, spans[firsts], side="right") - 1)
    wanted, back = np.unique(places, return_inverse=True)
    features = _features(agent, shelf, rows[wanted])[torch.from_numpy(back)]
    return Clips(features, torch.from_numpy(options[firsts[:, 0]]).long())


@torch.no_grad()
def _features(agent: Agent, shelf: Shelf, rows: np.ndarray) -> Tensor:
    found = torch.empty(len(rows), agent.manifest.sizes.features)
    for start in range(0, len(rows), _AT_ONCE):
        part = rows[start : start + _AT_ONCE]
        columns = shelf.frames(part["frame"]), shelf.frames(part["earlier_frame"])
        seen = agent.motor.see(*map(torch.from_numpy, columns))
        carried = (torch.from_numpy(part[name].copy()) for name in ("interface", "items"))
        found[start : start + _AT_ONCE] = agent.motor.belongings(seen, *carried)
    return found
