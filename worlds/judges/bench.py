"""Which judge sits for which task."""

from worlds.judges.animal_pen import AnimalPenJudge
from worlds.judges.find_cave import FindCaveJudge
from worlds.judges.house import HouseJudge
from worlds.judges.judge import Judge
from worlds.judges.obtaining import ObtainingJudge
from worlds.judges.waterfall import WaterfallJudge
from worlds.milestones import MilestoneLedger
from worlds.tasks import TaskSpec
from worlds.voxel.world import VoxelWorld

_JUDGES: dict[str, type[Judge]] = {
    "FindCave": FindCaveJudge,
    "MakeWaterfall": WaterfallJudge,
    "CreateVillageAnimalPen": AnimalPenJudge,
    "BuildVillageHouse": HouseJudge,
}


def judge_for(task: TaskSpec, world: VoxelWorld, ledger: MilestoneLedger) -> Judge:
    if task.rewarded:
        return ObtainingJudge(world, task.max_steps, ledger)
    return _JUDGES[task.name](world, task.max_steps)
