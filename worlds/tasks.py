"""The built-in tasks and the worlds that can play them. Safe to import in the web process."""

from dataclasses import dataclass

from worlds.errors import UserError

WORLDS = ("voxel", "minerl")
STEPS_PER_SECOND = 20
VIDEO_SIZE = (640, 360)  # width, height: MineRL's frame
AGENT_SIZE = (64, 64)  # what the networks see

# Raised whenever a seed and actions stop giving the same frames, so that no stale replay is shown.
VOXEL_VERSION = 1


@dataclass(frozen=True)
class Milestone:
    """Pays when the inventory first holds one of the items, and for each up to `times`."""

    name: str
    reward: float
    items: tuple[str, ...]
    times: int = 1


def _wooden(thing: str) -> tuple[str, ...]:
    woods = ("acacia", "birch", "dark_oak", "jungle", "oak", "spruce")
    return tuple(f"{wood}_{thing}" for wood in woods)


# MineRL's reward table.
_MILESTONES = (
    Milestone("log", 1, _wooden("log")),
    Milestone("planks", 2, _wooden("planks")),
    *(
        Milestone(item, reward, (item,))
        for item, reward in {
            "stick": 4,
            "crafting_table": 4,
            "wooden_pickaxe": 8,
            "cobblestone": 16,
            "furnace": 32,
            "stone_pickaxe": 32,
            "iron_ore": 64,
            "iron_ingot": 128,
            "iron_pickaxe": 256,
            "diamond": 1024,
            "diamond_shovel": 2048,
        }.items()
    ),
)


@dataclass(frozen=True)
class TaskSpec:
    name: str
    minerl_id: str
    max_steps: int
    goal: str  # in plain words, for raters
    official_seeds: tuple[int, ...] = ()
    playable_in: tuple[str, ...] = WORLDS
    milestones: tuple[Milestone, ...] = ()  # the last one, paid in full, ends the episode

    @property
    def rewarded(self) -> bool:
        """It pays for items, shows the inventory, and does not end on ESC."""
        return bool(self.milestones)


_SPECS = (
    TaskSpec(
        "FindCave",
        "MineRLBasaltFindCave-v0",
        3_600,
        "Look around for a cave, walk into it and stop there. Digging down does not count.",
        (14169, 65101, 78472, 76379, 39802, 95099, 63686, 49077, 77533, 31703, 73365),
    ),
    TaskSpec(
        "MakeWaterfall",
        "MineRLBasaltMakeWaterfall-v0",
        6_000,
        "Make a handsome waterfall, walk to a good viewpoint and stop while facing it.",
        (95674, 39036, 70373, 84685, 91255, 56595, 53737, 12095, 86455, 19570, 40250),
    ),
    TaskSpec(
        "CreateVillageAnimalPen",
        "MineRLBasaltCreateVillageAnimalPen-v0",
        6_000,
        "Build a pen with a gate beside a village house, and get two or more animals of one kind "
        "into it and no others. Leave the village unharmed.",
        (21212, 85236, 14975, 57764, 56029, 65215, 83805, 35884, 27406, 5681265, 20848),
    ),
    TaskSpec(
        "BuildVillageHouse",
        "MineRLBasaltBuildVillageHouse-v0",
        14_400,
        "Build a house that suits the village, in a sensible spot, then show it from all sides. "
        "Leave the village unharmed.",
        (52216, 29342, 67640, 73169, 86898, 70333, 12658, 99066, 92974, 32150, 78702),
    ),
    TaskSpec(
        "Treechop",
        "MineRLTreechop-v0",
        8_000,
        "Chop trees and collect 64 logs.",
        playable_in=("voxel",),
        milestones=(Milestone("log", 1, _wooden("log"), times=64),),
    ),
    TaskSpec(
        "ObtainIronIngot",
        "MineRLObtainIronIngot-v0",
        18_000,
        "Start with nothing, make tools, mine iron ore and smelt an iron ingot.",
        playable_in=("voxel",),
        milestones=_MILESTONES[:10],
    ),
    TaskSpec(
        "ObtainDiamond",
        "MineRLObtainDiamond-v0",
        18_000,
        "Start with nothing, work up to an iron pickaxe and mine a diamond.",
        playable_in=("voxel",),
        milestones=_MILESTONES[:12],
    ),
    TaskSpec(
        "ObtainDiamondShovel",
        "MineRLObtainDiamondShovel-v0",
        18_000,
        "Start with nothing, work up to a diamond and craft a shovel from it.",
        milestones=_MILESTONES,
    ),
)
TASKS = {spec.name: spec for spec in _SPECS}
_ALIASES = {alias.casefold(): spec.name for spec in _SPECS for alias in (spec.name, spec.minerl_id)}


def canonical_task_name(name: str) -> str:
    """The built-in task that `name` or a MineRL id stands for; any other name is left as it is."""
    return _ALIASES.get(name.strip().casefold(), name.strip())


def playable_task(name: str, world: str) -> TaskSpec:
    """The task, if agents can be rolled out on it in this world."""
    spec = TASKS.get(canonical_task_name(name))
    if spec is not None and world in spec.playable_in:
        return spec
    offered = [spec.name for spec in _SPECS if world in spec.playable_in]
    if not offered:
        raise UserError(f"Nothing can be played in the world {world!r}; use voxel.")
    raise UserError(f"The {world} world has no task {name!r}. It has: {', '.join(offered)}.")
