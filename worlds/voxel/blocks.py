"""What each block is like, as tables that the kernels index by block id."""

import math
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from worlds.voxel.art.atlas import TEXTURE_IDS
from worlds.voxel.art.nature import WOODS


class Block(IntEnum):
    AIR = 0
    CAVE_AIR = auto()  # hollowed out by the generator: how the judge tells a cave from a pit
    WATER = auto()  # a source
    FALLING_WATER = auto()
    FLOW_1 = auto()  # the shallowest
    FLOW_2 = auto()
    FLOW_3 = auto()
    FLOW_4 = auto()
    FLOW_5 = auto()
    FLOW_6 = auto()
    FLOW_7 = auto()
    BEDROCK = auto()
    STONE = auto()
    DIRT = auto()
    GRASS_BLOCK = auto()
    DRY_TURF = auto()
    COLD_TURF = auto()
    SNOWY_TURF = auto()
    PATH = auto()
    FARMLAND = auto()
    SAND = auto()
    GRAVEL = auto()
    COAL_ORE = auto()
    IRON_ORE = auto()
    DIAMOND_ORE = auto()
    OAK_LOG = auto()
    BIRCH_LOG = auto()
    SPRUCE_LOG = auto()
    ACACIA_LOG = auto()
    JUNGLE_LOG = auto()
    OAK_LEAVES = auto()
    BIRCH_LEAVES = auto()
    SPRUCE_LEAVES = auto()
    ACACIA_LEAVES = auto()
    JUNGLE_LEAVES = auto()
    OAK_PLANKS = auto()
    BIRCH_PLANKS = auto()
    SPRUCE_PLANKS = auto()
    ACACIA_PLANKS = auto()
    JUNGLE_PLANKS = auto()
    CACTUS = auto()
    GRASS = auto()
    DRY_TUFT = auto()
    WHEAT_CROP = auto()
    POPPY = auto()
    DANDELION = auto()
    COBBLESTONE = auto()
    SANDSTONE = auto()
    SMOOTH_SANDSTONE = auto()
    TERRACOTTA = auto()
    PACKED_ICE = auto()
    SNOW_BLOCK = auto()
    WHITE_WOOL = auto()
    HAY_BLOCK = auto()
    CRAFTING_TABLE = auto()
    FURNACE = auto()
    TORCH = auto()
    LANTERN = auto()
    FLOWER_POT = auto()
    COBWEB = auto()
    GLASS_PANE = auto()
    OAK_FENCE = auto()
    GATE_X = auto()  # shut, and running from west to east
    GATE_Z = auto()
    OPEN_GATE_X = auto()
    OPEN_GATE_Z = auto()


class Shape(IntEnum):
    EMPTY = 0
    CUBE = 1
    PLANT = 2  # two crossed quads that stop neither light nor the player
    LIQUID = 3
    FRAME = 4  # made of thin boxes, which let the light through


FULL_DEPTH = 8  # of a source, and of falling water
FENCE_HEIGHT = 1.5  # more than a jump
SWUNG = {
    Block.GATE_X: Block.OPEN_GATE_X,
    Block.GATE_Z: Block.OPEN_GATE_Z,
    Block.OPEN_GATE_X: Block.GATE_X,
    Block.OPEN_GATE_Z: Block.GATE_Z,
}


@dataclass(frozen=True)
class Kind:
    shape: Shape
    hardness: float = math.inf  # Minecraft's; 1 takes a second and a half by hand
    tool: str = ""  # the one that is quicker
    tier: int = 0  # of that tool, below which nothing drops
    drop: str | None = None  # an item; by default the block's own name
    side: str = ""  # texture; by default the block's own name
    top: str = ""  # the top and bottom take the side's texture unless they have their own
    bottom: str = ""
    height: float = 0.0  # of what a frame puts in the way; a cube's is 1
    glow: int = 0
    depth: int = 0  # of water, in eighths


def _turf(cover: str) -> Kind:
    return Kind(Shape.CUBE, 0.6, "shovel", 0, "dirt", f"{cover}_side", f"{cover}_top", "dirt")


def _rock(hardness: float, tier: int = 1, drop: str | None = None, top: str = "") -> Kind:
    return Kind(Shape.CUBE, hardness, "pickaxe", tier, drop, top=top)


def _timber(drop: str, height: float) -> Kind:
    return Kind(Shape.FRAME, 2, "axe", drop=drop, side="timber", height=height)


def _of_wood(wood: str) -> dict[Block, Kind]:
    rings = f"{wood}_rings"
    return {
        Block[f"{wood}_log".upper()]: Kind(Shape.CUBE, 2, "axe", top=rings, bottom=rings),
        Block[f"{wood}_leaves".upper()]: Kind(Shape.CUBE, 0.2, drop=""),
        Block[f"{wood}_planks".upper()]: Kind(Shape.CUBE, 2, "axe"),
    }


KINDS = {
    Block.AIR: Kind(Shape.EMPTY, drop="", side="stone"),
    Block.CAVE_AIR: Kind(Shape.EMPTY, drop="", side="stone"),
    Block.WATER: Kind(Shape.LIQUID, drop="", depth=FULL_DEPTH),
    Block.FALLING_WATER: Kind(Shape.LIQUID, drop="", side="flow_0", depth=FULL_DEPTH),
    **{
        Block[f"FLOW_{depth}"]: Kind(Shape.LIQUID, drop="", side="flow_0", top="water", depth=depth)
        for depth in range(1, FULL_DEPTH)
    },
    Block.BEDROCK: Kind(Shape.CUBE, drop=""),
    Block.STONE: _rock(1.5, drop="cobblestone"),
    Block.DIRT: Kind(Shape.CUBE, 0.5, "shovel"),
    Block.GRASS_BLOCK: _turf("grass"),
    Block.DRY_TURF: _turf("dry_grass"),
    Block.COLD_TURF: _turf("cold_grass"),
    Block.SNOWY_TURF: _turf("snow"),
    Block.PATH: _turf("path"),
    Block.FARMLAND: Kind(Shape.CUBE, 0.6, "shovel", 0, "dirt", "dirt", "farmland"),
    Block.SAND: Kind(Shape.CUBE, 0.5, "shovel"),
    Block.GRAVEL: Kind(Shape.CUBE, 0.6, "shovel"),
    Block.COAL_ORE: _rock(3, drop="coal"),
    Block.IRON_ORE: _rock(3, tier=2),
    Block.DIAMOND_ORE: _rock(3, tier=3, drop="diamond"),
    **{block: kind for wood in WOODS for block, kind in _of_wood(wood).items()},
    Block.CACTUS: Kind(Shape.CUBE, 0.4),
    Block.GRASS: Kind(Shape.PLANT, 0, drop=""),
    Block.DRY_TUFT: Kind(Shape.PLANT, 0, drop=""),
    Block.WHEAT_CROP: Kind(Shape.PLANT, 0, drop="wheat"),
    Block.POPPY: Kind(Shape.PLANT, 0),
    Block.DANDELION: Kind(Shape.PLANT, 0),
    Block.COBBLESTONE: _rock(2),
    Block.SANDSTONE: _rock(0.8, top="smooth_sandstone"),
    Block.SMOOTH_SANDSTONE: _rock(2),
    Block.TERRACOTTA: _rock(1.25),
    Block.PACKED_ICE: _rock(0.5, tier=0),
    Block.SNOW_BLOCK: Kind(Shape.CUBE, 0.2, "shovel", side="snow_top"),
    Block.WHITE_WOOL: Kind(Shape.CUBE, 0.8),
    Block.HAY_BLOCK: Kind(Shape.CUBE, 0.5, side="hay"),
    Block.CRAFTING_TABLE: Kind(Shape.CUBE, 2.5, "axe", top="table_top", bottom="oak_planks"),
    Block.FURNACE: _rock(3.5, top="stone"),
    Block.TORCH: Kind(Shape.PLANT, 0, glow=14),
    Block.LANTERN: Kind(Shape.PLANT, 0.5, glow=15),
    Block.FLOWER_POT: Kind(Shape.PLANT, 0),
    Block.COBWEB: Kind(Shape.PLANT, 4),
    Block.GLASS_PANE: Kind(Shape.FRAME, 0.3, drop="", height=1),
    Block.OAK_FENCE: _timber("oak_fence", FENCE_HEIGHT),
    Block.GATE_X: _timber("oak_fence_gate", FENCE_HEIGHT),
    Block.GATE_Z: _timber("oak_fence_gate", FENCE_HEIGHT),
    Block.OPEN_GATE_X: _timber("oak_fence_gate", 0),
    Block.OPEN_GATE_Z: _timber("oak_fence_gate", 0),
}

_ROWS = [KINDS[block] for block in Block]
_SIDES = [kind.side or block.name.lower() for block, kind in zip(Block, _ROWS, strict=True)]
SHAPE = np.array([kind.shape for kind in _ROWS], np.uint8)
SOLID = SHAPE == Shape.CUBE  # fills its cell, and stops light
WET = SHAPE == Shape.LIQUID
TOUCHABLE = (SHAPE != Shape.EMPTY) & ~WET  # the crosshair rests on it
STANDING_HEIGHT = np.array([kind.height for kind in _ROWS]) + SOLID
OBSTACLE = STANDING_HEIGHT > 0
# Gives way to a block that is put down.
YIELDING = ~TOUCHABLE | np.isin(list(Block), (Block.GRASS, Block.DRY_TUFT))
DEPTH = np.array([kind.depth for kind in _ROWS], np.uint8)
GLOW = np.array([kind.glow for kind in _ROWS], np.uint8)
# The names, then the ids, of the textures [block, (top, bottom, side)].
TEXTURE_NAMES = [
    (k.top or side, k.bottom or side, side) for k, side in zip(_ROWS, _SIDES, strict=True)
]
TEXTURES = np.array([[TEXTURE_IDS[name] for name in names] for names in TEXTURE_NAMES], np.uint8)
