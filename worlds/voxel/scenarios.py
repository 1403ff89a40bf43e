"""Where each task starts, and with what: MineRL's biomes and inventories."""

from dataclasses import dataclass

from worlds.voxel.art.sprites import DYES
from worlds.voxel.items import Stack
from worlds.voxel.terrain import generate
from worlds.voxel.villages import ARCHITECTURES
from worlds.voxel.world import VoxelWorld


@dataclass(frozen=True)
class Scenario:
    biomes: tuple[str, ...]  # the seed picks one
    kit: tuple[Stack, ...] = ()
    village: bool = False


def _kit(**amounts: int) -> tuple[Stack, ...]:
    return tuple(Stack(item, amount) for item, amount in amounts.items())


_BUILDING_STOCK = (
    *("cobblestone", "oak_log", "glass_pane", "torch", "dirt", "grass_block", "poppy"),
    *("spruce_log", "acacia_log", "jungle_log", "sand", "sandstone", "smooth_sandstone"),
    *("terracotta", "packed_ice", "snow_block", "cobweb", "white_wool"),
    *(f"{colour}_dye" for colour in DYES),
    *("flower_pot", "cactus", "lantern"),
)
_SURVIVAL = Scenario(("forest", "plains", "taiga"))
SCENARIOS = {
    "FindCave": Scenario(("plains",)),
    "MakeWaterfall": Scenario(
        ("mountains",), _kit(water_bucket=1, cobblestone=20, stone_shovel=1, stone_pickaxe=1)
    ),
    "CreateVillageAnimalPen": Scenario(
        ("plains",), _kit(oak_fence=64, oak_fence_gate=64, carrot=1, wheat_seeds=1, wheat=1), True
    ),
    "BuildVillageHouse": Scenario(
        tuple(ARCHITECTURES),
        _kit(stone_pickaxe=1, stone_axe=1, **dict.fromkeys(_BUILDING_STOCK, 64)),
        True,
    ),
    "Treechop": Scenario(("forest",), _kit(iron_axe=1)),
    "ObtainIronIngot": _SURVIVAL,
    "ObtainDiamond": _SURVIVAL,
    "ObtainDiamondShovel": _SURVIVAL,
}


def starting_world(task: str, seed: int) -> VoxelWorld:
    scenario = SCENARIOS[task]
    land = generate(seed, scenario.biomes[seed % len(scenario.biomes)], scenario.village)
    return VoxelWorld(land, scenario.kit, yaw=float(seed * 137 % 360))
