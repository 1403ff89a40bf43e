"""The reward network. Each member says whether a clip did the task, and how good it is either way.

Raters put any success above any failure, and only then ask which was quicker or finer. One score
for both would let a quick failure outrank a slow success, and a planner would learn to give up.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from rewardmodel.features import row_steps

_OUTLIER = 4.0  # deviations, past which an input is cut off
_DECISIVENESS = 3.0  # the prior lets success be this much surer than quality
# A failure is worth 0 to 3, and a success 5 to 10.
_BEST_FAILURE, _WORST_SUCCESS, _BEST_SUCCESS = 3.0, 5.0, 10.0


@dataclass(frozen=True)
class Scores:
    """Each member's reward a step. A return is its mean up to the horizon.

    An ended episode stays in its last state until then, so a constant added to every reward is
    added to every return, whatever the episode's length.
    """

    rows: np.ndarray  # [members, rows], while playing
    endings: np.ndarray  # [members, rows], from there on, had it ended there
    steps: int
    horizon: int

    @property
    def if_ended(self) -> np.ndarray:
        """[members, rows] the return, had it ended at that row."""
        played = row_steps(self.steps) + 1
        earned = np.cumsum(self.rows * np.diff(played, prepend=0), axis=1)
        returns: np.ndarray = (earned + (self.horizon - played) * self.endings) / self.horizon
        return returns

    @property
    def returns(self) -> np.ndarray:
        return self.if_ended[:, -1]


class Ensemble(nn.Module):
    mean: Tensor
    deviation: Tensor
    gain: Tensor
    level: Tensor
    window: Tensor

    def __init__(self, members: int, inputs: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("deviation", torch.ones(inputs))
        self.register_buffer("gain", torch.ones(inputs))
        # Preferences leave each member's zero open. Only once it is fixed can members be compared.
        self.register_buffer("level", torch.zeros(members))
        # The steps in a clip that it learned from, or 0 for whole episodes.
        self.register_buffer("window", torch.tensor(0))
        self.weights = nn.Parameter(torch.zeros(inputs - 1, 3, members))
        self.haste = nn.Parameter(torch.zeros(2, members))
        self.bias = nn.Parameter(torch.zeros(members))

    def standardise(self, summaries: np.ndarray) -> Tensor:
        inputs = (torch.from_numpy(summaries) - self.mean).div_(self.deviation)
        return inputs.clamp_(-_OUTLIER, _OUTLIER).mul_(self.gain)

    def forward(self, inputs: Tensor) -> Tensor:
        """Grades [clips, 3, members]: the log-odds of success, and the quality with and without."""
        read = (inputs[:, :-1] @ self.weights.flatten(1)).unflatten(1, (3, -1))
        # Success is not told the time, so that being quick cannot pass for having done it.
        success = _DECISIVENESS * read[:, :1] + self.bias
        return torch.cat([success, read[:, 1:] + inputs[:, -1, None, None] * self.haste], dim=1)

    @torch.no_grad()
    def grades(self, summaries: np.ndarray) -> Tensor:
        return self.forward(self.standardise(summaries))

    def worth(self, summaries: np.ndarray) -> np.ndarray:
        """[members, clips], above the mean of the clips that it learned from."""
        success, fine, progress = self.grades(summaries).unbind(1)
        done = _WORST_SUCCESS + (_BEST_SUCCESS - _WORST_SUCCESS) * (fine / 2).sigmoid()
        worth = torch.lerp(_BEST_FAILURE * (progress / 2).sigmoid(), done, success.sigmoid())
        return (worth - self.level).T.numpy()


def win_chance(first: Tensor, second: Tensor, slip_chance: float) -> Tensor:
    """[..., members] that a rater prefers the first, from grades [..., 3, members].

    A success beats a failure, and two of a kind are compared by Bradley-Terry. Any answer may be a
    slip, so no label can pull without bound.
    """
    a, b = first[..., 0, :].sigmoid(), second[..., 0, :].sigmoid()
    finer, further = (first - second)[..., 1:, :].sigmoid().unbind(-2)
    chance = a * (1 - b) + a * b * finer + (1 - a) * (1 - b) * further
    return slip_chance + (1 - 2 * slip_chance) * chance


def per_step(values: np.ndarray, steps: int) -> np.ndarray:
    """Spread a value for each row [..., rows] over the steps that it stands for: [..., steps]."""
    return np.repeat(values, np.diff(row_steps(steps), prepend=-1), axis=-1)
