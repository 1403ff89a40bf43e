"""A task being played in a voxel world: the steps, the judge and the ending."""

from typing import Any

import numpy as np

from worlds.actions import ACTION_DTYPE, Action, Key
from worlds.judges.bench import judge_for
from worlds.milestones import MilestoneLedger
from worlds.playthrough import Ending, OptionSpan, Playthrough
from worlds.tasks import TaskSpec
from worlds.voxel.camera import Camera
from worlds.voxel.items import ITEM_NAMES, Stack
from worlds.voxel.scenarios import starting_world
from worlds.voxel.world import VoxelWorld


class Game:
    def __init__(self, task: TaskSpec, seed: int, world: VoxelWorld | None = None) -> None:
        """It starts in the seed's world, unless it is given one that was built for it."""
        self.task, self.seed = task, seed
        self.world = world or starting_world(task.name, seed)
        self.steps = 0
        self.ending: Ending | None = None
        self.reward = 0.0  # of the last step
        self.ledger = MilestoneLedger(task)
        self._judge = judge_for(task, self.world, self.ledger)
        self._actions = np.zeros(task.max_steps, ACTION_DTYPE)
        self._counted: list[Stack] = []
        self._counts = np.zeros(len(ITEM_NAMES), np.int32)
        self._take_stock()

    def step(self, action: Action) -> None:
        self.world.step(action)
        self.reward = self._take_stock() if self.task.rewarded else 0.0
        self._judge.watch(self.steps)
        self._actions[self.steps] = action
        self.steps += 1
        if self.world.vitals.health <= 0:
            self.ending = Ending.DEATH
        elif self.reward and self.ledger.complete:
            self.ending = Ending.GOAL
        elif action.keys & Key.ESC and not self.task.rewarded:
            self.ending = Ending.FINISHED
        elif self.steps == self.task.max_steps:
            self.ending = Ending.TIME_LIMIT

    def observe(self, camera: Camera) -> dict[str, Any]:
        """What MineRL would show."""
        frame = np.empty(camera.shape, np.uint8)
        camera.render(self.world, frame)
        if not self.task.rewarded:
            return {"pov": frame}
        counts = self._counts.copy()
        return {
            "pov": frame,
            "inventory": {item: counts[n, ...] for n, item in enumerate(ITEM_NAMES)},
        }

    def inventory(self) -> dict[str, int] | None:
        """How many of each item it holds, where the task shows that."""
        return self.world.inventory.counts() if self.task.rewarded else None

    def playthrough(self, options: list[OptionSpan]) -> Playthrough:
        assert self.ending is not None
        actions, verdict = (
            self._actions[: self.steps].copy(),
            self._judge.verdict(self.ending, self.steps),
        )
        return Playthrough(
            self.seed, actions, options, self.ending, verdict, dict(self.ledger.reached)
        )

    def _take_stock(self) -> float:
        """Count the inventory again if it has changed, and give the reward for that."""
        inventory = self.world.inventory
        if inventory.slots == self._counted:
            return 0.0
        self._counted, counts = inventory.slots.copy(), inventory.counts()
        self._counts[:] = [counts[item] for item in ITEM_NAMES]
        return self.ledger.pay(counts, self.steps)
