"""HAC's subgoal testing: a goal that the motor policy misses when trying its best is penalised.

Hindsight alone credits only goals that were met, so it never learns that one is out of reach.
"""

import numpy as np
import torch
from torch import Tensor

from agent.goals import GOAL
from training.algorithms.hierarchy.critics import Worths
from training.algorithms.hierarchy.settings import SkillSettings


def miss_losses(worths: Worths, ticks: np.ndarray, settings: SkillSettings) -> Tensor:
    """[n]. Each dimension that was missed is worth the penalty less than the state itself."""
    missed = ticks["tested"][:, None] & (
        abs(ticks["goal"] - ticks["achieved"]) > settings.tolerance
    )
    asked = worths.advantage(torch.from_numpy(GOAL.bins(ticks["goal"])))
    return ((asked + settings.miss_penalty).square() * torch.from_numpy(missed)).sum(-1) / 2
