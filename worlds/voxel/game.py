"""A task being played in a voxel world: the steps, the judge and the ending."""

from typing import Any

import numpy as np

from worlds.actions import ACTION_DTYPE, Action, Key
from worlds.judges.find_cave import FindCaveJudge
from worlds.playthrough import Ending, OptionSpan, Playthrough
from worlds.tasks import TaskSpec
from worlds.voxel.world import Camera, VoxelWorld


class Game:
    def __init__(self, task: TaskSpec, seed: int) -> None:
        self.task, self.seed = task, seed
        self.world = VoxelWorld.from_seed(seed)
        self.steps = 0
        self.ending: Ending | None = None
        self._judge = FindCaveJudge(self.world, task.max_steps)
        self._actions = np.zeros(task.max_steps, ACTION_DTYPE)

    def step(self, action: Action) -> None:
        self.world.step(action)
        self._judge.watch()
        self._actions[self.steps] = action
        self.steps += 1
        if self.world.vitals.health <= 0:
            self.ending = Ending.DEATH
        elif action.keys & Key.ESC:
            self.ending = Ending.FINISHED
        elif self.steps == self.task.max_steps:
            self.ending = Ending.TIME_LIMIT

    def observe(self, camera: Camera) -> dict[str, Any]:
        """What MineRL would show."""
        frame = np.empty(camera.shape, np.uint8)
        camera.render(self.world, frame)
        return {"pov": frame}

    def playthrough(self, options: list[OptionSpan]) -> Playthrough:
        assert self.ending is not None
        actions = self._actions[: self.steps].copy()
        return Playthrough(
            self.seed, actions, options, self.ending, self._judge.verdict(self.ending)
        )
