"""HIRO's off-policy correction: credit old play to the choice that would bring it about today."""

import numpy as np
import torch
from torch import Tensor

from agent.choices import draw, log_chance
from agent.goals import GOAL, MANNER
from agent.intent import Intent
from agent.skills import Skills
from training.algorithms.hierarchy.option_values import unbroken
from training.algorithms.hierarchy.replay import Windows
from training.algorithms.rewarded.networks import as_played
from training.algorithms.rewarded.stretches import column, intent_of


def throughout(windows: Windows, chosen: Tensor) -> Intent:
    """Every tick's intent, had each window's choice [windows, choices] been this one."""
    each = chosen.repeat_interleave(windows.acted.shape[1], dim=0)
    manner = torch.from_numpy(MANNER.vectors(each[:, 1:].numpy()))
    return intent_of(windows.ticks)._replace(option=each[:, 0], manner=manner)


def rivals(planned: Tensor, count: int, rng: np.random.Generator) -> list[Tensor]:
    """Candidates drawn from the planner's choices, so that none is one that it may not make."""
    return [
        torch.from_numpy(draw(planned, dice)) for dice in rng.random((count, *planned.shape[:2]))
    ]


@torch.no_grad()
def corrected(skills: Skills, windows: Windows, candidates: list[Tensor]) -> Tensor:
    """The candidate under which the present skills would likeliest set the goals that were set.

    Each is [windows, choices]. The first, which is the choice really made, wins a tie.
    """
    features, running = column(windows.ticks, "features"), unbroken(windows)
    goals = torch.from_numpy(GOAL.bins(windows.ticks["goal"]))
    fits = []
    for candidate in candidates:
        choices = as_played(skills(features, throughout(windows, candidate)).goal)
        fits.append((windows.shaped(log_chance(choices, goals)) * running).sum(1))
    return torch.stack(candidates)[torch.stack(fits).argmax(0), torch.arange(len(running))]
