"""What the agent works out from its own past actions and decisions. It never reads the world."""

import math

import numpy as np

from agent.goals import MANNER
from worlds.actions import Action

TICK = 5  # steps between the skills' goals, and between chances for an option to end
LONGEST_OPTION = 100  # steps, after which the planner is asked again
REMEMBERED = 8  # outcomes of options
NO_OPTION = -1
CONTEXT = 4
OUTCOME = len(MANNER.sizes) + 2


class Memory:
    """One episode's. Cloning walks a recording through it, so both see the very same inputs."""

    def __init__(self, max_steps: int) -> None:
        self.steps = 0
        self.option = NO_OPTION
        self.manner = np.zeros(len(MANNER.sizes), np.float32)
        self._max_steps = max_steps
        self._pitch = 0.0
        self._turning = 0.0  # degrees a step, smoothed
        self._began_at = 0
        self._turned = 0.0  # degrees since then
        self._past_options = np.full(REMEMBERED, NO_OPTION)
        self._past_outcomes = np.zeros((REMEMBERED, OUTCOME), np.float32)

    def note(self, action: Action) -> None:
        self.steps += 1
        self._pitch = min(max(self._pitch + action.pitch, -90.0), 90.0)
        self._turning += (action.yaw - self._turning) / TICK
        self._turned += action.yaw

    @property
    def must_decide(self) -> bool:
        return self.option == NO_OPTION or self.steps - self._began_at >= LONGEST_OPTION

    @property
    def time_used(self) -> float:
        return self.steps / self._max_steps

    def context(self) -> tuple[float, float, float, float]:
        lasted = min((self.steps - self._began_at) / LONGEST_OPTION, 1.0)
        return self._pitch / 30, self._turning / 5, lasted, math.tanh(self._turned / 240)

    def history(self) -> tuple[np.ndarray, np.ndarray]:
        """Options [REMEMBERED] and outcomes [REMEMBERED, OUTCOME], the running one first."""
        outcome = np.array([[*self.manner, *self.context()[2:]]], np.float32)
        options = np.concatenate([[self.option], self._past_options[:-1]])
        return options, np.concatenate([outcome, self._past_outcomes[:-1]])

    def begin(self, option: int, manner: np.ndarray) -> None:
        self._past_options, self._past_outcomes = self.history()
        self.option, self.manner = option, manner
        self._began_at, self._turned = self.steps, 0.0
