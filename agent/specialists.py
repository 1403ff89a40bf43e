"""A task's own copy of the skills and of the motor policy's head, for reinforcement to change.

What the agent sees stays shared and frozen, so every other task plays exactly as it did.
"""

from copy import deepcopy
from typing import NamedTuple

import torch
from torch import Tensor

from agent.memory import LONGEST_OPTION, TICK
from agent.motor import Motor
from agent.skills import Skills

OF_TASK = "@"  # in a checkpoint, between a tensor's name and the task that owns it
_HEAD = ("seen", "intents", "goal", "deeper", "controls")  # the motor policy, less its eyes
_OPTION_STEPS = "skills.option_steps"


class Levels(NamedTuple):
    """The two lower levels, as one task is played."""

    skills: Skills
    motor: Motor
    option_steps: int = 0  # how long every option lasts, if the skills are not to say

    def copy(self) -> "Levels":
        eyes = {id(part): part for name, part in self.motor.named_children() if name not in _HEAD}
        return Levels(deepcopy(self.skills), deepcopy(self.motor, eyes), self.option_steps)

    def head(self) -> dict[str, Tensor]:
        weights = self.motor.named_parameters()
        return {name: weight for name, weight in weights if name.split(".")[0] in _HEAD}

    def tensors(self) -> dict[str, Tensor]:
        """All that a copy has of its own."""
        return {
            **dict(self.skills.named_parameters("skills")),
            **{f"motor.{name}": weight for name, weight in self.head().items()},
            _OPTION_STEPS: torch.tensor(self.option_steps),
        }

    @torch.no_grad()
    def holding(self, tensors: dict[str, Tensor]) -> "Levels":
        """A copy with these `tensors`. Like torch, it raises RuntimeError if they do not fit."""
        copy = self.copy()
        own = copy.tensors()
        if {n: t.shape for n, t in own.items()} != {n: t.shape for n, t in tensors.items()}:
            raise RuntimeError("other names or shapes")
        for name, tensor in own.items():
            tensor.copy_(tensors[name])
        if (steps := int(own[_OPTION_STEPS])) not in range(0, LONGEST_OPTION + 1, TICK):
            raise RuntimeError("no length of an option")
        return copy._replace(option_steps=steps)
