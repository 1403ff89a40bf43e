"""What the agent works out from its own past actions and decisions. It never reads the world."""

import math

import numpy as np

from agent.goals import MANNER
from worlds.actions import Action
from worlds.reckoning import LONG_AGO, TICK, Reckoning

__all__ = ["TICK"]  # also the steps between the skills' goals

LONGEST_OPTION = 200  # steps, after which the planner is asked again
REMEMBERED = 8  # outcomes of options
NO_OPTION = -1
CONTEXT = 13
OF_THE_OPTION = [0, 1, 2, 3, 4, 5, 9]  # the places of the context that start again with an option
OUTCOME = len(MANNER.sizes) + 4
INTERFACE = 4
_LONG = math.log(LONG_AGO)


class Memory:
    """One episode's. Cloning walks a recording through it, so both see the very same inputs."""

    def __init__(self, max_steps: int) -> None:
        self.reckoning = Reckoning()
        self.option = NO_OPTION
        self.manner = np.zeros(len(MANNER.sizes), np.float32)
        self._max_steps = max_steps
        self._decided_at = 0
        self._past_options = np.full(REMEMBERED - 1, NO_OPTION)
        self._past_outcomes = np.zeros((REMEMBERED - 1, OUTCOME), np.float32)

    def note(self, action: Action) -> None:
        self.reckoning.note(action)

    @property
    def steps(self) -> int:
        return self.reckoning.steps

    @property
    def must_decide(self) -> bool:
        return self.option == NO_OPTION or self.steps - self._decided_at >= LONGEST_OPTION

    @property
    def time_used(self) -> float:
        return self.steps / self._max_steps

    def context(self) -> tuple[float, ...]:
        """[CONTEXT], each in -1..1. The first four are the running option's outcome so far."""
        known = self.reckoning
        gone, home = known.way_to(known.began_at), known.way_to(0j)
        return (
            min(math.log1p(known.lasted) / _LONG, 1.0),
            _within(known.turned, 450),
            min(math.log1p(known.uses) / 4, 1.0),
            _within(abs(gone), 16),
            _within(known.lasted, 400),
            _within(known.turned_idly, 450),
            min(math.log1p(known.since_use) / 4, 1.0),
            known.pitch / 90,
            _within(known.turning, 12),
            _within(gone.imag, 8),
            _within(abs(home), 64),
            home.real / (abs(home) + 4),
            home.imag / (abs(home) + 4),
        )

    def interface(self) -> tuple[float, ...]:
        """[INTERFACE]: the hotbar slot, whether a menu is open, and its cursor."""
        cursor = self.reckoning.cursor
        across, down = (0.0, 0.0) if cursor is None else (cursor.real, cursor.imag)
        return self.reckoning.slot, cursor is not None, _within(across, 60), _within(down, 60)

    def history(self) -> tuple[np.ndarray, np.ndarray]:
        """Options [REMEMBERED] and outcomes [REMEMBERED, OUTCOME], the running one first."""
        outcome = np.array([[*self.manner, *self.context()[:4]]], np.float32)
        options = np.concatenate([[self.option], self._past_options])
        return options, np.concatenate([outcome, self._past_outcomes])

    def begin(self, option: int, manner: np.ndarray) -> None:
        """An option that is chosen again goes on from where it is."""
        if option != self.option:
            options, outcomes = self.history()
            self._past_options, self._past_outcomes = options[:-1], outcomes[:-1]
            self.reckoning.restart()
        self.option, self.manner, self._decided_at = option, manner, self.steps


def _within(value: float, limit: float) -> float:
    return 1.0 if value > limit else -1.0 if value < -limit else value / limit
