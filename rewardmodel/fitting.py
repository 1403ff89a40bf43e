"""Fits the ensemble to preferences between clips, by Bradley-Terry with ties."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from agent.threads import one_thread
from rewardmodel.ensemble import Ensemble, clip_return
from rewardmodel.features import STRIDE

_LOG_ODDS = 4.0  # of a return gap of 1, so that rewards come out near 1
_LEAST_DEVIATION = 0.05  # a measure that hardly varies is not blown up


@dataclass(frozen=True)
class FitSettings:
    members: int = 5
    epochs: int = 12
    least_updates: int = 300
    batch: int = 48  # pairs
    glimpses: int = 12  # rows of a clip that one update reads
    learning_rate: float = 3e-3
    weight_decay: float = 3.0
    input_noise: float = 0.7  # deviations
    # A penalty on the variance of the reward for playing on. Without it, that reward takes up
    # whatever habits told the rated policies apart, and tuning then chases those.
    steadiness: float = 1.0
    slip_chance: float = 0.03  # that any answer is simply the wrong key


@dataclass(frozen=True)
class Preferences:
    """Arrays over pairs, then over the pair's two clips."""

    episode: np.ndarray  # int [pairs, 2], into the list of features
    start: np.ndarray  # int [pairs, 2], step
    stop: np.ndarray  # int [pairs, 2], exclusive
    played_share: np.ndarray  # [pairs, 2] of the horizon; 1 unless the clip shows an ending
    label: np.ndarray  # [pairs] the chance that the first is better: 1, 0, or 0.5 for a tie
    weight: np.ndarray  # [pairs]

    def take(self, pairs: np.ndarray) -> "Preferences":
        return Preferences(*(column[pairs] for column in vars(self).values()))


class Footage:
    """Every episode's rows in one table."""

    def __init__(self, features: Sequence[np.ndarray]) -> None:
        self.rows = torch.from_numpy(np.concatenate(features))
        self._first = np.cumsum([0, *map(len, features)])

    def rows_at(self, episode: np.ndarray, steps: np.ndarray) -> Tensor:
        return torch.from_numpy(self._first[episode] - (-steps // STRIDE))

    def glimpse(self, pairs: Preferences, shares: np.ndarray) -> tuple[Tensor, Tensor]:
        """The rows [pairs, 2, n + 1] at these shares [..., n] of each clip, then at its end.

        And each clip's first row [pairs, 2, 1]: what came before, the rater did not see.
        """
        episode, start, stop = (
            column[..., None] for column in (pairs.episode, pairs.start, pairs.stop)
        )
        steps = np.concatenate([start + (shares * (stop - start)).astype(int), stop - 1], axis=-1)
        return self.rows_at(episode, steps), self.rows_at(episode, start)


def preference_loss(margins: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """Weighted cross-entropy of log-odds [members, pairs] against labels [pairs] in 0..1."""
    return nn.functional.binary_cross_entropy_with_logits(
        margins, labels.expand_as(margins), weights
    )


@one_thread()
def fit(
    footage: Footage,
    preferences: Preferences,
    settings: FitSettings,
    seed: int,
    report: Callable[[float, float], None] = lambda done, loss: None,
) -> Ensemble:
    """`report` gets the share that is done and the recent loss."""
    rng, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
    pairs = len(preferences.label)
    typical = preferences.take(rng.integers(pairs, size=200))
    typical_rows = footage.glimpse(typical, rng.random((200, 2, settings.glimpses)))
    ensemble = _untrained(footage.rows[typical_rows[0].flatten()].float(), settings, generator)

    # Each member trusts each judgment by a different amount, so they disagree where data is thin.
    weights = rng.exponential(size=(settings.members, pairs)) * preferences.weight
    trust = torch.tensor(weights / weights.mean(), dtype=torch.float32)
    labels = torch.tensor(preferences.label, dtype=torch.float32)
    labels = labels.clamp(settings.slip_chance, 1 - settings.slip_chance)
    updates = max(settings.least_updates, math.ceil(settings.epochs * pairs / settings.batch))
    optimiser = torch.optim.AdamW(
        ensemble.parameters(),
        settings.learning_rate,
        weight_decay=settings.weight_decay,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, updates)
    losses = []
    for update in range(1, updates + 1):
        chosen = rng.integers(pairs, size=settings.batch)
        batch = preferences.take(chosen)
        jitter = rng.random((settings.batch, 2, settings.glimpses))
        shares = (np.arange(settings.glimpses) + jitter) / settings.glimpses
        inputs = ensemble.inputs(footage.rows, *footage.glimpse(batch, shares))
        inputs += settings.input_noise * torch.randn(inputs.shape, generator=generator)
        margins, playing = _margins(ensemble, inputs, batch)
        loss = preference_loss(margins, labels[chosen], trust[:, chosen])
        optimiser.zero_grad()
        (loss + settings.steadiness * playing.flatten(1).var(dim=1).mean()).backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if update % math.ceil(updates / 20) == 0:
            report(update / updates, float(np.mean(losses)))
            losses.clear()

    with torch.no_grad():
        playing, _ = ensemble(
            ensemble.inputs(footage.rows, *typical_rows)[..., :-1, :].flatten(0, 2)
        )
        ensemble.level += playing.mean(dim=1)[:, None, None]
    return ensemble


@one_thread()
@torch.no_grad()
def predict(ensemble: Ensemble, footage: Footage, preferences: Preferences) -> np.ndarray:
    """Each member's log-odds [members, pairs] that the first clip is the better one."""
    shares = (np.arange(64) + 0.5) / 64
    pairs, margins = len(preferences.label), []
    for chosen in np.array_split(np.arange(pairs), math.ceil(pairs / 64)):
        batch = preferences.take(chosen)
        inputs = ensemble.inputs(footage.rows, *footage.glimpse(batch, shares))
        margins.append(_margins(ensemble, inputs, batch)[0])
    return torch.cat(margins, dim=1).numpy()


def _untrained(rows: Tensor, settings: FitSettings, generator: torch.Generator) -> Ensemble:
    ensemble = Ensemble(settings.members, rows.shape[1])
    ensemble.mean, ensemble.deviation = rows.mean(0), rows.std(0).clamp(min=_LEAST_DEVIATION)
    for weights, gain in ((ensemble.hidden, 0.5), (ensemble.output, 0.1)):
        nn.init.normal_(weights, std=gain / math.sqrt(weights.shape[1]), generator=generator)
    return ensemble


def _margins(ensemble: Ensemble, inputs: Tensor, pairs: Preferences) -> tuple[Tensor, Tensor]:
    """Log-odds [members, pairs], and the rewards for playing on that went into them."""
    playing, ended = (
        side.unflatten(1, inputs.shape[:3]) for side in ensemble(inputs.flatten(0, 2))
    )
    played_share = torch.tensor(pairs.played_share, dtype=torch.float32)
    returns = clip_return(playing[..., :-1].mean(-1), ended[..., -1], played_share)
    return _LOG_ODDS * (returns[..., 0] - returns[..., 1]), playing
