"""Fitting the inverse dynamics model to play whose actions were recorded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from training.algorithms.descent import Descent, mixed_precision
from training.algorithms.inverse.cues import MIRRORED_CAMERA, MIRRORED_MAPS
from training.algorithms.inverse.marks import mark
from training.algorithms.inverse.network import InverseNetwork, as_tensors
from worlds.actions import KEYS, held_keys

_MIRRORED_KEYS = [KEYS.index({"left": "right", "right": "left"}.get(key, key)) for key in KEYS]
_REPORTS = 20


class Labelled(NamedTuple):
    cues: np.ndarray  # CUES [steps], perhaps mapped from the disk
    actions: np.ndarray  # ACTION_DTYPE [steps]


@dataclass(frozen=True)
class InverseSettings:
    updates: int
    runs: int = 8  # in a batch
    run_steps: int = 48
    learning_rate: float = 2e-3
    weight_decay: float = 0.1
    mouse_weight: float = 2.0
    device: str = "cpu"


def fit_inverse(
    plays: Sequence[Labelled],
    settings: InverseSettings,
    seed: int,
    report: Callable[[float, InverseNetwork | None], None] = lambda done, network: None,
) -> InverseNetwork:
    """`report` gets the share that is done after each update, and now and then the network."""
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), InverseNetwork().to(settings.device)
    descent = Descent(network.parameters(), settings.learning_rate, settings.weight_decay)
    starts = np.cumsum([0, *(len(play.actions) for play in plays)])
    interest = np.cumsum(_interest(np.concatenate([play.actions for play in plays])))
    for update in range(1, settings.updates + 1):
        drawn = np.searchsorted(interest, rng.uniform(0, interest[-1], settings.runs))
        owners = np.searchsorted(starts, drawn, side="right") - 1
        firsts = drawn - starts[owners] - rng.integers(settings.run_steps, size=settings.runs)
        steps = firsts[:, None] + np.arange(settings.run_steps)
        loss = _loss(network, [plays[owner] for owner in owners], steps, settings)
        descent.step(loss, (update - 0.5) / settings.updates)
        due = (settings.updates - update) % max(settings.updates // _REPORTS, 50) == 0
        report(update / settings.updates, network if due else None)
    return network


def mark_on(network: InverseNetwork, plays: Sequence[Labelled]) -> dict[str, Any]:
    recorded = np.concatenate([play.actions for play in plays])
    return mark(recorded, np.concatenate([network.infer(play.cues) for play in plays]))


def _interest(actions: np.ndarray) -> np.ndarray:
    """How often each step is drawn: more if a key goes down or up in it, most if that is rare."""
    held = held_keys(actions)
    changes = np.diff(held, axis=0, prepend=False)
    counts = changes.sum(axis=0).clip(1)
    rarity = changes @ counts**-0.5
    weights: np.ndarray = 1 + rarity / max(rarity.mean(), 1e-9)
    return weights


def _loss(
    network: InverseNetwork, plays: list[Labelled], steps: np.ndarray, settings: InverseSettings
) -> Tensor:
    """On the steps [runs, run_steps] of one play each, which may reach past its ends."""
    device = settings.device
    inside = steps.clip(0, [[len(play.actions) - 1] for play in plays])
    runs = list(zip(plays, inside, strict=True))
    cues = as_tensors(np.stack([play.cues[rows] for play, rows in runs]), device)
    actions = np.concatenate([play.actions[rows] for play, rows in runs])
    moves = np.arcsinh(np.stack([actions["pitch"], actions["yaw"]], axis=1))
    keys, mouse, present = (
        torch.from_numpy(values.reshape(*steps.shape, -1)).to(device).float()
        for values in (held_keys(actions), moves, steps == inside)
    )
    half = len(plays) // 2
    _mirror({name: cue[:half] for name, cue in cues.items()}, keys[:half], mouse[:half])
    with mixed_precision(device):
        logits, moved = network(cues, present)
    wrong_keys = binary_cross_entropy_with_logits(logits, keys, reduction="none").sum(-1)
    wrong_mouse = smooth_l1_loss(moved, mouse, reduction="none", beta=0.05).sum(-1)
    losses = (wrong_keys + settings.mouse_weight * wrong_mouse) * present[..., 0]
    return losses.sum() / present.sum()


def _mirror(cues: dict[str, Tensor], keys: Tensor, mouse: Tensor) -> None:
    """In place. The world looks as likely in a mirror; the hand and the hotbar do not, and stay."""
    cues["maps"][:] = cues["maps"].flip(-2) * keys.new_tensor(MIRRORED_MAPS)
    cues["camera"] *= keys.new_tensor(MIRRORED_CAMERA)
    keys[:] = keys[..., _MIRRORED_KEYS]
    mouse[..., 1] *= -1
