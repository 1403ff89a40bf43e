"""What every judge does: watch each step, keep a score for it, and give a verdict at the end."""

import math

import numpy as np

from worlds.playthrough import Ending, Verdict
from worlds.voxel.blocks import YIELDING, Block
from worlds.voxel.entities import Species
from worlds.voxel.grid import Position
from worlds.voxel.world import VoxelWorld

HARM_SCORE = -3.0
WAYS = ((1, 0), (-1, 0), (0, 1), (0, -1))  # to the four neighbouring columns


class Judge:
    def __init__(self, world: VoxelWorld, max_steps: int) -> None:
        self.world = world
        self.scores = np.zeros(max_steps, np.float32)
        self._walked = 0.0
        self._body = world.body

    def watch(self, step: int) -> None:
        """Take in the step that was just played."""
        body, before = self.world.body, self._body
        self._walked += math.hypot(body.x - before.x, body.z - before.z)
        self._body = body

    def verdict(self, ending: Ending, steps: int) -> Verdict:
        raise NotImplementedError

    def time_left(self, steps: int) -> float:
        return 1 - steps / len(self.scores)

    def conclude(
        self,
        steps: int,
        success: bool,
        rubric: dict[str, bool],
        measures: dict[str, float],
        last: float,
    ) -> Verdict:
        """`last` is what the state at the end is worth, beyond the scores along the way."""
        scores = self.scores[:steps].copy()
        scores[-1] += last
        rubric = {key: bool(answer) for key, answer in rubric.items()}
        measures = {key: round(float(value), 2) for key, value in measures.items()}
        return Verdict(
            bool(success), rubric, {"blocks_walked": round(self._walked, 1), **measures}, scores
        )


class VillageJudge(Judge):
    """Also keeps track of what the player has built, and of harm to the village."""

    def __init__(self, world: VoxelWorld, max_steps: int) -> None:
        super().__init__(world, max_steps)
        assert world.land.village is not None
        self.village = world.land.village
        self.built: dict[Position, Block] = {}
        self.blocks_harmed = 0
        self.villager_hits = 0

    @property
    def harmed(self) -> bool:
        return self.blocks_harmed + self.villager_hits > 0

    @property
    def harm_measures(self) -> dict[str, float]:
        return {"village_blocks_broken": self.blocks_harmed, "villager_hits": self.villager_hits}

    def watch(self, step: int) -> None:
        super().watch(step)
        harmed, hands = self.harmed, self.world.hands
        self.villager_hits += hands.struck == Species.VILLAGER
        if deed := hands.deed:
            own = self.built.pop(deed.position, None) is not None
            self.blocks_harmed += not own and deed.position in self.village.cells
            if not YIELDING[deed.after]:
                self.built[deed.position] = deed.after
        if self.harmed and not harmed:
            self.scores[step] += HARM_SCORE
