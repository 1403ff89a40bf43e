"""HAC's hindsight: replay what happened as though it had been asked for."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from agent.goals import GOAL


def goals_to_credit(ticks: np.ndarray, hindsight: bool) -> Tensor:
    """Bins [n, choices]. A hindsight action is the goal that the motor policy really met."""
    return torch.from_numpy(GOAL.bins(ticks["achieved" if hindsight else "goal"]))


def hindsight_directions(states: Tensor, acted: Tensor) -> Tensor:
    """A hindsight goal: the way [windows, 1, features] from each window's start to its end."""
    ends = states[torch.arange(len(states)), acted.sum(1)]
    return normalize(ends - states[:, 0], dim=-1)[:, None]
