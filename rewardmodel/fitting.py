"""Fits the ensemble to opinions."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median_low

import numpy as np
import torch
from torch import Tensor, nn

from agent.threads import one_thread
from rewardmodel.ensemble import Ensemble, win_chance
from rewardmodel.opinions import Opinion, comparisons
from rewardmodel.summaries import Summaries

_LEAST_DEVIATION = 0.1  # a measure that hardly varies is not blown up


@dataclass(frozen=True)
class FitSettings:
    members: int = 8
    updates: int = 120  # each reads every comparison
    learning_rate: float = 0.05
    prior: float = 0.3  # the weights' precision, which more judgments outweigh
    slip_chance: float = 0.08  # that any answer is simply the wrong key


def preference_loss(chances: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """Weighted cross-entropy of chances [pairs, members] against labels [pairs] in 0..1."""
    wanted = labels[:, None].expand_as(chances)
    return nn.functional.binary_cross_entropy(chances, wanted, weights, reduction="sum")


@one_thread()
def fit(
    summaries: Summaries,
    opinions: Sequence[Opinion],
    settings: FitSettings,
    seed: int,
    report: Callable[[float, float], None] = lambda done, loss: None,
) -> Ensemble:
    """`report` gets the share that is done and the loss a comparison."""
    rng = np.random.default_rng(seed)
    first, second, label, weight = zip(*comparisons(opinions, seed), strict=True)
    places = {span: place for place, span in enumerate(dict.fromkeys(first + second))}
    sides = [torch.tensor([places[span] for span in side]) for side in (first, second)]
    rated = summaries.of(list(dict.fromkeys(clip for each in opinions for clip in each.clips)))
    ensemble = _untrained(rated, summaries.groups, settings.members, rng)
    ensemble.window.fill_(_window(opinions))
    inputs, labels = ensemble.standardise(summaries.of(list(places))), torch.tensor(label)
    # Each member trusts each comparison by a different amount, so they part where data is thin.
    luck = rng.exponential(size=(len(weight), settings.members))
    trust = torch.tensor(luck * np.array(weight)[:, None], dtype=torch.float32)

    optimiser = torch.optim.Adam(ensemble.parameters(), betas=(0.8, 0.95), fused=True)
    for update in range(settings.updates):
        done = update / settings.updates
        optimiser.param_groups[0]["lr"] = settings.learning_rate * min(1, 2 * (1 - done))
        grades = ensemble(inputs)
        left, right = (grades.index_select(0, side) for side in sides)
        chances = win_chance(left, right, settings.slip_chance)
        loss = preference_loss(chances, labels, trust)
        penalty = settings.prior * ensemble.weights.square().sum() + ensemble.haste.square().sum()
        optimiser.zero_grad()
        (loss + (penalty + 0.2 * ensemble.bias.square().sum()) / 2).backward()
        optimiser.step()
        if update % 6 == 0:
            report(done, loss.item() / trust.sum().item())
    ensemble.level += torch.from_numpy(ensemble.worth(rated).mean(axis=1))
    return ensemble


def _untrained(
    rated: np.ndarray, groups: Sequence[int], members: int, rng: np.random.Generator
) -> Ensemble:
    ensemble = Ensemble(members, rated.shape[1])
    ensemble.mean = torch.from_numpy(rated.mean(axis=0))
    ensemble.deviation = torch.from_numpy(np.hypot(rated.std(axis=0), np.float32(_LEAST_DEVIATION)))
    # Every group of measures starts with the same say, however wide it is.
    gains = [1 / math.sqrt(width * len(groups)) for width in groups for _ in range(width)]
    ensemble.gain = torch.tensor([*gains, 1.0])
    ensemble.weights.data += torch.from_numpy(rng.normal(0, 0.02, ensemble.weights.shape))
    return ensemble


def _window(opinions: Sequence[Opinion]) -> int:
    clips = [clip for opinion in opinions for clip in opinion.clips]
    partial = [clip.steps for clip in clips if clip.start or not clip.ends]
    return median_low(partial) if 2 * len(partial) > len(clips) else 0
