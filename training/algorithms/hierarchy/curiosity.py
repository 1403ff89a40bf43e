"""Curiosity: the skills are paid where a forward model is surprised, out of a fixed purse."""

import numpy as np
import torch
from torch import Tensor, nn

from agent.goals import GOAL
from agent.manifest import Manifest
from training.algorithms.rewarded.networks import Adam, Appraiser
from training.algorithms.rewarded.stretches import column, intent_of

_SPENT_BY = 0.5  # the share of the run after which only the task pays


class Curiosity(nn.Module):
    paid: Tensor

    def __init__(self, manifest: Manifest, purse: float, rate: float) -> None:
        super().__init__()
        self._purse = purse
        self.foresight = Appraiser(manifest, len(GOAL.sizes), manifest.sizes.features)
        self.steps = Adam(self.foresight.parameters(), rate)
        self.register_buffer("paid", torch.zeros(()))

    def pay(self, ticks: np.ndarray, share: float) -> np.ndarray:
        """Each tick's bonus, once this `share` of the run is over. Then the model learns them.

        What has fallen due is shared out by surprise, so no noise can earn more than the purse.
        """
        due = self._purse * (1 - max(1 - share / _SPENT_BY, 0) ** 2) - self.paid
        if due <= 0:
            return np.zeros(len(ticks))
        states = column(ticks, "features")
        foreseen = states + self.foresight(states, intent_of(ticks), column(ticks, "goal"))
        surprises = (foreseen - states.roll(-1, 0)).square().mean(1) * column(ticks, "acted")
        self.steps.descend(surprises.mean())
        self.paid += due
        bonuses: np.ndarray = (due * surprises / (surprises.sum() + 1e-12)).detach().numpy()
        return bonuses
