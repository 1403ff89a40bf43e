"""FeUdal goals: a direction in the space of the learned features, and pay for going that way.

A direction depends only on what the skills are given anyway, so play does not need the director.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, normalize

from agent.manifest import Manifest
from training.algorithms.rewarded.networks import Adam, Appraiser
from training.algorithms.rewarded.stretches import column, intent_of


class Director(nn.Module):
    def __init__(self, manifest: Manifest, horizon: int, rate: float) -> None:
        super().__init__()
        self._horizon = horizon
        self.appraiser = Appraiser(manifest, 1, manifest.sizes.features)
        self.appraiser.answer.reset_parameters()  # zeros point nowhere
        self.steps = Adam(self.appraiser.parameters(), rate)

    def forward(self, ticks: np.ndarray) -> Tensor:
        """Unit vectors [n, features]."""
        given = column(ticks, "features"), intent_of(ticks), column(ticks, "progress")[:, None]
        return normalize(self.appraiser(*given), dim=-1)

    def learn(self, ticks: np.ndarray, gaps: Tensor) -> None:
        """The transition policy gradient: raise A cos(s[t + c] - s[t], g[t]), for advantages A."""
        stretch = np.cumsum(~ticks["acted"]) - ~ticks["acted"]
        starts = np.flatnonzero(stretch[: -self._horizon] == stretch[self._horizon :])
        if len(starts):
            states = column(ticks, "features")
            moves = states[starts + self._horizon] - states[starts]
            pointed = cosine_similarity(moves, self(ticks[starts]))
            self.steps.descend(-(gaps[starts] * pointed).mean())


def directional_rewards(states: Tensor, directions: Tensor, horizon: int) -> Tensor:
    """For arriving at t, the mean of cos(s[t] - s[t - i], g[t - i]) over i up to the horizon.

    Both are [windows, ticks, features]. The reward [windows, ticks] goes to the tick before t.
    """
    total, counts = torch.zeros(states.shape[:2]), torch.zeros(states.shape[1])
    for back in range(1, horizon + 1):
        moves = states[:, back:] - states[:, :-back]
        total[:, back - 1 : -1] += cosine_similarity(moves, directions[:, :-back], dim=-1)
        counts[back - 1 : -1] += 1
    return total / counts.clamp(min=1)
