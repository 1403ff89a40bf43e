"""Option-Critic's termination gradient: end an option where it is worth less than choosing anew."""

import numpy as np
import torch
from torch import Tensor

from agent.intent import Intent
from agent.specialists import Levels
from training.algorithms.rewarded.networks import as_played
from training.algorithms.rewarded.stretches import column


def terminations(levels: Levels, ticks: np.ndarray, running: Intent) -> Tensor:
    """The skills' log-chances [n, 1, 2] of going on and of ending."""
    return as_played(levels.skills(column(ticks, "features"), running).termination)


@torch.no_grad()
def ending_chances(levels: Levels, ticks: np.ndarray, running: Intent) -> Tensor:
    """β [n], as play has it: 1 where the option's time is up, and else 0 if lengths are fixed."""
    forced = column(ticks, "forced").float()
    if levels.option_steps:
        return forced
    return terminations(levels, ticks, running)[:, 0, 1].exp().maximum(forced)


def termination_loss(choices: Tensor, advantage: Tensor, deliberation: float) -> Tensor:
    """β (Q(s, ω) - V(s) + ξ), for the `advantage` [n] of the option that is running."""
    return (choices[:, 0, 1].exp() * (advantage + deliberation)).mean()
