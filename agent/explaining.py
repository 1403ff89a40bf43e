"""Why a planner chose as it did: what it attended to, and which parts of the view mattered."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy, deepcopy
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from agent.acting import Inventory, Mind, perceive
from agent.hierarchy import Agent
from agent.memory import NO_OPTION, TICK
from agent.outside.team import Team
from agent.planner import Planner, Situation, Situations
from agent.recalling import revisit
from agent.trails import FramesAt
from worlds.playthrough import OptionSpan
from worlds.tasks import AGENT_SIZE, TaskSpec

GRID = 16  # places a side at which the view is hidden
_BATCH = 64  # frames
_RADIUS = 4.0  # pixels: the deviation of the smudge that hides it


@dataclass(frozen=True)
class Explanation:
    chances: dict[str, float]
    # [GRID, GRID]: by how much the choice's log-odds fall when that part of the view is hidden.
    saliency: np.ndarray
    attention: list[dict[str, Any]]  # each `token`, and its `shares`: one for every layer


@torch.inference_mode()
def explain_agent(
    agent: Agent,
    task: TaskSpec,
    spans: Sequence[OptionSpan],
    actions: np.ndarray,
    frames_at: FramesAt,
    inventory: Inventory,
) -> Explanation:
    """Of the last of the spans."""
    mind, (views, menus) = Mind(agent, task, 0), _look_back(agent, spans[-1].start, frames_at)
    for span in revisit(agent, mind.memory, spans, actions, menus):
        if span is spans[-1]:
            break
    earlier, now = map(_smudged, views)
    minds = [copy(mind) for _ in now]
    for each, frame in zip(minds, earlier, strict=True):
        each.memory = deepcopy(mind.memory)  # perceiving may change it
        each.earlier_frame(frame)
    features, _ = perceive(agent, minds, now, [inventory] * len(now))
    situation, names = Situation.of(mind.task, mind.memory), agent.manifest.options
    with _attention_of(agent.planner) as layers:
        choices = agent.planner(Situations.stack(features, [situation] * len(now)))
    attention = _named(torch.stack(layers, 1).numpy(), situation, names)
    return _explanation(choices[:, 0].numpy(), names, spans[-1].option, attention)


def _look_back(agent: Agent, step: int, frames_at: FramesAt) -> tuple[list[np.ndarray], list[bool]]:
    """The frames of a tick before the step and of then, and at which steps it saw a menu."""
    tally = agent.motor.belongings.tally
    first = 0 if tally else max(step - TICK, 0)
    frames = (frame.copy() for frame in frames_at(np.arange(first, step + 1)))
    recent: list[np.ndarray] = []
    menus: list[bool] = []
    while batch := list(islice(frames, _BATCH)):
        recent = (recent[-TICK:] or batch[:1] * TICK) + batch
        if tally:
            stack = torch.from_numpy(np.array(recent))
            menus += tally.sees_menus(agent.motor.see(stack[TICK:], stack[:-TICK]))
    return [recent[-1 - TICK], recent[-1]], menus


def explain_team(
    team: Team, task: TaskSpec, spans: Sequence[OptionSpan], view: np.ndarray
) -> Explanation:
    """Its planner is linear, and has no attention."""
    ended, time_used = spans[-2].option if spans[1:] else None, spans[-1].start / task.max_steps
    cues = np.array([team.cues(ended, time_used, frame) for frame in _smudged(view)])
    return _explanation(cues @ team.weights, team.manifest.options, spans[-1].option, [])


def _explanation(
    logits: np.ndarray, names: Sequence[str], option: str, attention: list[dict[str, Any]]
) -> Explanation:
    """From the options' logits for each of `_smudged`'s frames."""
    logits, chosen = logits[:, : len(names)].astype(float), names.index(option)
    chances = np.exp(logits[0] - np.logaddexp.reduce(logits[0]))
    odds = logits[:, chosen] - np.logaddexp.reduce(np.delete(logits, chosen, axis=1), axis=1)
    # With no other option allowed, what is left of the others' logits decides nothing.
    saliency = (odds[0] - odds[1:]) * np.delete(chances, chosen).any()
    named = dict(zip(names, chances.tolist(), strict=True))
    return Explanation(named, saliency.reshape(GRID, GRID), attention)


def _smudged(frame: np.ndarray) -> np.ndarray:
    """The frame, then [GRID * GRID] copies, each painted over at one place in its mean colour."""
    side = AGENT_SIZE[0]
    middles = (np.arange(GRID) + 0.5) * side / GRID - 0.5
    near = np.exp(-0.5 * ((np.arange(side) - middles[:, None]) / _RADIUS) ** 2, dtype=np.float32)
    cover = np.einsum("ay,bx->abyx", near, near).reshape(-1, side, side, 1)
    painted = frame + cover * (frame.mean(axis=(0, 1), dtype=np.float32) - frame)
    return np.concatenate([frame[None], np.rint(painted).astype(np.uint8)])


@contextmanager
def _attention_of(planner: Planner) -> Iterator[list[Tensor]]:
    """For each layer, where the deciding token of the batch's first row looks: [tokens]."""
    layers: list[Tensor] = []

    def note(attention: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        _, weights = attention.forward(*(each[:1] for each in inputs), need_weights=True)
        layers.append(weights[0, 0])

    with ExitStack() as hooks:
        for layer in planner.transformer.layers:
            hooks.enter_context(layer.self_attn.register_forward_pre_hook(note))
        yield layers


def _named(shares: np.ndarray, situation: Situation, names: Sequence[str]) -> list[dict[str, Any]]:
    """Shares [tokens, layers] in the planner's order of tokens. Empty places count as one."""
    past = [names[option] for option in situation.options if option != NO_OPTION]
    tokens = ["the view and the present state", "the task"]
    tokens += [f"{ago} back: {name}" for ago, name in enumerate(past, 1)]
    rows = list(shares[: len(tokens)])
    if len(tokens) < len(shares):
        rows.append(shares[len(tokens) :].sum(axis=0))
        tokens.append("places still empty")
    return [
        {"token": token, "shares": row.astype(float).round(4).tolist()}
        for token, row in zip(tokens, rows, strict=True)
    ]
