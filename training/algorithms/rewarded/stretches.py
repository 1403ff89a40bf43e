"""Play as learners get it: rows of what the networks were given and what they answered.

A stretch is a run of one episode's steps. One more row closes it, with the state that came next.
"""

import numpy as np
import torch
from torch import Tensor

from agent.controls import CONTROL_SIZES
from agent.goals import GOAL, MANNER
from agent.intent import Intent
from agent.memory import CONTEXT, OUTCOME, REMEMBERED
from agent.planner import Situations
from training.algorithms.policy_gradient import advantages
from worlds.actions import ACTION_DTYPE


def step_dtype(features: int) -> np.dtype:
    return np.dtype(
        [
            ("features", "f2", features),
            ("progress", "f4"),  # the share of the task's payments that were made before
            ("age", "i1"),  # of the goal, in steps: 0 on a tick
            ("option", "i2"),
            ("manner", "f4", len(MANNER.sizes)),
            ("context", "f4", CONTEXT),
            ("goal", "f4", len(GOAL.sizes)),
            ("tested", "?"),  # the motor policy took its likeliest controls, and drew none
            ("controls", "i1", len(CONTROL_SIZES)),
            ("action", ACTION_DTYPE),
            ("reward", "f4"),
            ("rut", "?"),
            # On a tick: how things stood before the option might end.
            ("situation", "f4", CONTEXT + 1),
            ("past_options", "i2", REMEMBERED),
            ("past_outcomes", "f4", (REMEMBERED, OUTCOME)),
            ("paid", "?"),  # that option had earned a reward
            ("forced", "?"),  # it had to end
            ("decided", "?"),  # the planner was asked
            ("achieved", "f4", len(GOAL.sizes)),  # the goal that the next half second really met
            ("acted", "?"),  # false in a closing row
            ("alive", "?"),  # false in the closing row of an episode that is over for good
        ]
    )


def column(rows: np.ndarray, name: str) -> Tensor:
    """Whole numbers as int64, and fractions as float32."""
    values = torch.from_numpy(rows[name].copy())
    if values.dtype == torch.bool:
        return values
    return values.float() if values.is_floating_point() else values.long()


def intent_of(rows: np.ndarray) -> Intent:
    return Intent(*(column(rows, name) for name in Intent._fields))


def intent_before(ticks: np.ndarray) -> Intent:
    """The option that was running when each tick came."""
    manner = column(ticks, "past_outcomes")[:, 0, : len(MANNER.sizes)]
    context = column(ticks, "situation")[:, :CONTEXT]
    return Intent(column(ticks, "past_options")[:, 0], manner, context)


def situations_of(ticks: np.ndarray, task: int) -> Situations:
    past = (column(ticks, name) for name in ("situation", "past_options", "past_outcomes"))
    return Situations(column(ticks, "features"), torch.full((len(ticks),), task), *past)


def ticks_of(rows: np.ndarray) -> np.ndarray:
    """The first step of each tick, with the whole tick's reward."""
    firsts = np.flatnonzero(rows["age"] == 0)
    ticks: np.ndarray = rows[firsts]
    ticks["reward"] = np.add.reduceat(rows["reward"], firsts)
    return ticks


def lambda_returns(
    rows: np.ndarray, rewards: np.ndarray, values: Tensor, discount: float, trace: float
) -> Tensor:
    """Of each row, given each row's value. No stretch learns of the next."""
    worth = values.numpy() * rows["alive"]
    surprises = (rewards + discount * np.roll(worth, -1) - worth) * rows["acted"]
    return torch.from_numpy(worth + advantages(surprises, discount * trace * rows["acted"])).float()
