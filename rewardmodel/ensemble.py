"""The reward network: small heads that each score every moment, and the state that it ends in."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from rewardmodel.features import row_steps

PAST_ROWS = 4  # a row is read beside the mean of this many before it: two seconds
_HIDDEN = 48
_OUTLIER = 4.0  # deviations, past which an input is cut off


@dataclass(frozen=True)
class Scores:
    """Each member's reward a step."""

    rows: np.ndarray  # [members, rows], while playing
    endings: np.ndarray  # [members, rows], until the task's limit, had it ended there
    steps: int = 0
    horizon: int = 0

    @property
    def returns(self) -> np.ndarray:
        played = per_step(self.rows, self.steps).sum(axis=1)
        total: np.ndarray = played + (self.horizon - self.steps) * self.endings[:, -1]
        return total / self.horizon


class Ensemble(nn.Module):
    mean: Tensor
    deviation: Tensor
    level: Tensor

    def __init__(self, members: int, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))
        # Preferences leave each member's zero open. Only once it is fixed can members be compared.
        self.register_buffer("level", torch.zeros(members, 1, 1))
        self.hidden = nn.Parameter(torch.zeros(members, 2 * width, _HIDDEN))
        self.hidden_bias = nn.Parameter(torch.zeros(members, 1, _HIDDEN))
        self.output = nn.Parameter(torch.zeros(members, _HIDDEN, 2))
        self.ending_bias = nn.Parameter(torch.zeros(members, 1, 1))

    def inputs(self, features: Tensor, rows: Tensor, first_rows: Tensor) -> Tensor:
        """[..., 2 * width] for `rows` [...] of features, looking back as far as `first_rows`."""
        window = torch.maximum(rows[..., None] - torch.arange(PAST_ROWS + 1), first_rows[..., None])
        seen = ((features[window].float() - self.mean) / self.deviation).clamp_(-_OUTLIER, _OUTLIER)
        return torch.cat([seen[..., 0, :], seen[..., 1:, :].mean(dim=-2)], dim=-1)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The reward of playing on, and of having ended, at inputs [n, 2 * width]: [members, n]."""
        hidden = nn.functional.gelu(inputs @ self.hidden + self.hidden_bias)
        playing, ended = (hidden @ self.output - self.level).unbind(-1)
        return playing, ended + self.ending_bias[..., 0]

    @torch.no_grad()
    def score(self, features: np.ndarray) -> Scores:
        """Of one episode's rows."""
        rows = torch.arange(len(features))
        playing, ended = self(self.inputs(torch.tensor(features), rows, torch.tensor(0)))
        return Scores(playing.numpy(), ended.numpy())

    @classmethod
    def load(cls, path: Path) -> "Ensemble":
        tensors = load_file(path)
        ensemble = cls(len(tensors["level"]), len(tensors["mean"]))
        ensemble.load_state_dict(tensors)
        return ensemble

    def save(self, path: Path) -> None:
        save_file(self.state_dict(), path)


def per_step(values: np.ndarray, steps: int) -> np.ndarray:
    """Spread a value for each row [..., rows] over the steps that it stands for: [..., steps]."""
    return np.repeat(values, np.diff(row_steps(steps), prepend=-1), axis=-1)


def clip_return(playing: Tensor, ending: Tensor, played_share: Tensor) -> Tensor:
    """The mean reward up to the horizon, with an ended episode staying in its last state.

    A constant added to every reward is thereby added to every return, whatever its length.
    """
    return played_share * playing + (1 - played_share) * ending
