"""The rewarded tasks. Every milestone counts alike here, as it would to somebody watching."""

from worlds.judges.judge import Judge
from worlds.milestones import MilestoneLedger
from worlds.playthrough import Ending, Verdict
from worlds.voxel.world import VoxelWorld

PROGRESS_SCORE = 8.0
SPEED_SCORE = 2.0


class ObtainingJudge(Judge):
    def __init__(self, world: VoxelWorld, max_steps: int, ledger: MilestoneLedger) -> None:
        super().__init__(world, max_steps)
        self._ledger, self._progress = ledger, 0.0

    def watch(self, step: int) -> None:
        super().watch(step)
        self.scores[step] = PROGRESS_SCORE * (self._ledger.progress - self._progress)
        self._progress = self._ledger.progress

    def verdict(self, ending: Ending, steps: int) -> Verdict:
        success = ending == Ending.GOAL
        last = success * SPEED_SCORE * self.time_left(steps)
        return self.conclude(
            steps, success, {"completed": success}, {"reward": self._ledger.total}, last
        )
