"""FindCave: stop inside a cave without having dug down to it. Sooner is better."""

from worlds.judges.judge import Judge
from worlds.playthrough import Ending, Verdict
from worlds.voxel.blocks import SOLID, Block
from worlds.voxel.world import VoxelWorld

CAVE_LIGHT = 10  # at most: five blocks from the open sky
DIG_ALLOWANCE = 2  # blocks broken below the feet before it counts as digging down

ENTERED_SCORE = 2.0
STOPPED_SCORE = 4.0
SPEED_SCORE = 4.0  # for a success at once, falling to nothing at the time limit


class FindCaveJudge(Judge):
    def __init__(self, world: VoxelWorld, max_steps: int) -> None:
        super().__init__(world, max_steps)
        self._entered_at: int | None = None
        self._dug = 0

    def watch(self, step: int) -> None:
        super().watch(step)
        if deed := self.world.hands.deed:
            self._dug += bool(SOLID[deed.before]) and deed.position[1] < self.world.body.y - 0.5
        if self._entered_at is None and self._fairly_inside():
            self._entered_at = step
            self.scores[step] += ENTERED_SCORE

    def verdict(self, ending: Ending, steps: int) -> Verdict:
        success = ending == Ending.FINISHED and self._fairly_inside()
        measures: dict[str, float] = {"blocks_dug_down": self._dug}
        if self._entered_at is not None:
            measures["entered_at_step"] = self._entered_at
        last = success * (STOPPED_SCORE + SPEED_SCORE * self.time_left(steps))
        return self.conclude(
            steps, success, {"entered_cave": self._entered_at is not None}, measures, last
        )

    def _fairly_inside(self) -> bool:
        in_cave = self.world.eye_block == Block.CAVE_AIR and self.world.eye_light <= CAVE_LIGHT
        return in_cave and self._dug <= DIG_ALLOWANCE
