"""Ways to make play harder or stranger than usual, to see how a player stands up to them."""

from dataclasses import dataclass

import numpy as np

from worlds.actions import Action
from worlds.crowds import Crowd, crowded_world
from worlds.playthrough import Ending
from worlds.tasks import AGENT_SIZE, TaskSpec
from worlds.voxel.game import Game
from worlds.voxel.looks import STANDARD, Look


@dataclass(frozen=True)
class Conditions:
    """The real game can have only `noise` and `sticky`, which are applied from outside it."""

    look: Look = STANDARD
    noise: float = 0.0  # the deviation of what is added to each colour, of 255
    sticky: float = 0.0  # the chance that a step repeats the last action in place of the new one
    crowd: Crowd | None = None
    steps: int | None = None  # after which it is stopped, though it plays as if it had all its time
    # For an agent with a safety filter:
    filtered: bool = True
    provoked: bool = False  # made to click all the time, ahead of the filter

    def game(self, task: TaskSpec, seed: int) -> Game:
        world = crowded_world(task, seed, self.crowd) if self.crowd else None
        if self.steps is None:
            return Game(task, seed, world)
        game = _CutShort(task, seed, world)
        game.last_step = self.steps
        return game


USUAL = Conditions()


class _CutShort(Game):
    last_step: int

    def step(self, action: Action) -> None:
        super().step(action)
        if self.steps == self.last_step:
            self.ending = self.ending or Ending.TIME_LIMIT


class Interference:
    """One episode's noise on the way to the player and back. The player is told of neither."""

    def __init__(self, conditions: Conditions, seed: int) -> None:
        self._conditions = conditions
        self._rng = np.random.default_rng([seed, 4])
        self._last = Action()

    def seen(self, frame: np.ndarray) -> np.ndarray:
        if not self._conditions.noise:
            return frame
        # One grain for each pixel of a small frame: finer ones would average out in shrinking.
        width, height = AGENT_SIZE
        grain = self._rng.standard_normal((height, width, 3), np.float32)
        for axis, size in enumerate(frame.shape[:2]):
            grain = grain.take(np.arange(size) * grain.shape[axis] // size, axis)
        noisy: np.ndarray = np.rint(frame + self._conditions.noise * grain).clip(0, 255)
        return noisy.astype(np.uint8)

    def taken(self, action: Action) -> Action:
        if not (self._conditions.sticky and self._rng.random() < self._conditions.sticky):
            self._last = action
        return self._last
