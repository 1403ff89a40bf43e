"""Fine-tunes the motor policy's head by the policy gradient, held near its clone."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from agent.choices import log_chance
from agent.controls import HARMLESS
from agent.goals import GOAL
from agent.manifest import Manifest
from agent.memory import TICK
from agent.specialists import Levels
from training.algorithms.policy_gradient import divergence, entropy, surrogate
from training.algorithms.rewarded.networks import Adam, Appraiser, as_played
from training.algorithms.rewarded.ruts import pull
from training.algorithms.rewarded.settings import MotorSettings
from training.algorithms.rewarded.stretches import column, intent_of, lambda_returns
from worlds.playthrough import FINISH


class MotorTuning(nn.Module):
    def __init__(self, manifest: Manifest, levels: Levels, settings: MotorSettings) -> None:
        super().__init__()
        self._levels, self._clone, self._settings = levels, levels.copy(), settings
        self._finish = manifest.options.index(FINISH)
        self.critic = Appraiser(manifest, 2 + len(GOAL.sizes), 1)
        self.critic_steps = Adam(self.critic.parameters(), settings.critic_rate)
        self.actor_steps = Adam(levels.head().values(), settings.rate)

    def learn(
        self, rows: np.ndarray, rewards: np.ndarray, pace: float, rng: np.random.Generator
    ) -> dict[str, float]:
        """From stretches that were just played. At a `pace` of 0 only the critic learns."""
        settings = self._settings
        with torch.no_grad():
            values = self._values(rows)
        returns = lambda_returns(rows, rewards, values, settings.discount, settings.trace)
        for part in self._batches(np.flatnonzero(rows["acted"]), rng):
            self.critic_steps.descend((self._values(rows[part]) - returns[part]).square().mean())
        drawn = rows["acted"] & ~rows["tested"] & (rows["option"] != self._finish)
        if not pace or not drawn.any():
            return {}
        gaps = (returns - values)[drawn]
        return self._improve(rows[drawn], gaps - gaps.mean(), pace, rng)

    def _improve(
        self, rows: np.ndarray, gaps: Tensor, pace: float, rng: np.random.Generator
    ) -> dict[str, float]:
        settings, controls = self._settings, column(rows, "controls")
        with torch.no_grad():
            before, clone = (_choices(levels, rows) for levels in (self._levels, self._clone))
        old, rut = log_chance(before, controls), column(rows, "rut")
        stuck = rut[:, None] & torch.tensor(HARMLESS)
        for part in self._batches(np.arange(len(rows)), rng):
            choices = _choices(self._levels, rows[part])
            chances = log_chance(choices, controls[part])
            gain = surrogate(chances, old[part], gaps[part], settings.clip)
            gain += settings.entropy_weight * entropy(choices)
            held = pull(choices, clone[part], stuck[part], settings.kl_weight, settings.rut_weight)
            self.actor_steps.descend(held - gain, pace)
        return {"motor's KL from its clone": divergence(before[~rut], clone[~rut]).item()}

    def _values(self, rows: np.ndarray) -> Tensor:
        more = [column(rows, "progress"), column(rows, "age") / TICK, column(rows, "goal")]
        given = column(rows, "features"), intent_of(rows), torch.column_stack(more)
        values: Tensor = self.critic(*given)[:, 0]
        return values

    def _batches(self, places: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
        count = math.ceil(len(places) / self._settings.batch)
        epochs = (rng.permutation(places) for _ in range(self._settings.epochs))
        return [part for epoch in epochs for part in np.array_split(epoch, count)]


def _choices(levels: Levels, rows: np.ndarray) -> Tensor:
    asked = column(rows, "goal"), column(rows, "age")
    return as_played(levels.motor(column(rows, "features"), intent_of(rows), *asked))
