"""FindCave: stop inside a cave without having dug down to it. Sooner is better."""

import math

import numpy as np

from worlds.playthrough import Ending, Verdict
from worlds.voxel.blocks import Block
from worlds.voxel.world import VoxelWorld

CAVE_LIGHT = 10  # at most: five blocks from the open sky
DIG_ALLOWANCE = 2  # blocks broken below the feet before it counts as digging down

ENTERED_SCORE = 2.0
STOPPED_SCORE = 4.0
SPEED_SCORE = 4.0  # for a success at once, falling to nothing at the time limit


def in_cave(world: VoxelWorld) -> bool:
    return world.eye_block == Block.CAVE_AIR and world.eye_light <= CAVE_LIGHT


class FindCaveJudge:
    def __init__(self, world: VoxelWorld, max_steps: int) -> None:
        self._world = world
        self._max_steps = max_steps
        self._steps = 0
        self._entered_at: int | None = None
        self._dug = 0
        self._walked = 0.0
        self._body = world.body

    def watch(self) -> None:
        """Take in the step that was just played."""
        world, before = self._world, self._body
        self._body = world.body
        self._walked += math.hypot(world.body.x - before.x, world.body.z - before.z)
        if world.hands.broken and world.hands.broken[1] < world.body.y - 0.5:
            self._dug += 1
        if self._entered_at is None and self._fairly_inside():
            self._entered_at = self._steps
        self._steps += 1

    def verdict(self, ending: Ending) -> Verdict:
        success = ending == Ending.FINISHED and self._fairly_inside()
        scores = np.zeros(self._steps, np.float32)
        measures = {"blocks_walked": round(self._walked, 1), "blocks_dug_down": float(self._dug)}
        if self._entered_at is not None:
            scores[self._entered_at] += ENTERED_SCORE
            measures["entered_at_step"] = self._entered_at
        if success:
            scores[-1] += STOPPED_SCORE + SPEED_SCORE * (1 - self._steps / self._max_steps)
        return Verdict(success, {"entered_cave": self._entered_at is not None}, measures, scores)

    def _fairly_inside(self) -> bool:
        return in_cave(self._world) and self._dug <= DIG_ALLOWANCE
