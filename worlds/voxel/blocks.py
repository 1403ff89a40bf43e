"""What each block is like, as tables that the kernels index by block id."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from worlds.voxel.textures import TEXTURE_IDS


class Block(IntEnum):
    AIR = 0
    CAVE_AIR = 1  # hollowed out by the generator, which is how the judge tells a cave from a pit
    WATER = 2
    BEDROCK = 3
    STONE = 4
    DIRT = 5
    GRASS_BLOCK = 6
    SAND = 7
    GRAVEL = 8
    COAL_ORE = 9
    IRON_ORE = 10
    OAK_LOG = 11
    OAK_LEAVES = 12
    BIRCH_LOG = 13
    BIRCH_LEAVES = 14
    GRASS = 15
    POPPY = 16
    DANDELION = 17


class Shape(IntEnum):
    EMPTY = 0
    CUBE = 1
    PLANT = 2  # two crossed quads that stop neither light nor the player
    LIQUID = 3


NEVER = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Kind:
    shape: Shape
    side: str = "stone"  # texture; the top and bottom take it too unless they have their own
    top: str = ""
    bottom: str = ""
    break_steps: int = NEVER  # by hand
    drop: Block = Block.AIR  # by hand


KINDS = {
    Block.AIR: Kind(Shape.EMPTY),
    Block.CAVE_AIR: Kind(Shape.EMPTY),
    Block.WATER: Kind(Shape.LIQUID, "water"),
    Block.BEDROCK: Kind(Shape.CUBE, "bedrock"),
    Block.STONE: Kind(Shape.CUBE, "stone", break_steps=150),
    Block.DIRT: Kind(Shape.CUBE, "dirt", break_steps=15, drop=Block.DIRT),
    Block.GRASS_BLOCK: Kind(Shape.CUBE, "grass_side", "grass_top", "dirt", 18, Block.DIRT),
    Block.SAND: Kind(Shape.CUBE, "sand", break_steps=15, drop=Block.SAND),
    Block.GRAVEL: Kind(Shape.CUBE, "gravel", break_steps=18, drop=Block.GRAVEL),
    Block.COAL_ORE: Kind(Shape.CUBE, "coal_ore", break_steps=300),
    Block.IRON_ORE: Kind(Shape.CUBE, "iron_ore", break_steps=300),
    Block.OAK_LOG: Kind(Shape.CUBE, "oak_bark", "rings", "rings", 60, Block.OAK_LOG),
    Block.OAK_LEAVES: Kind(Shape.CUBE, "oak_leaves", break_steps=6),
    Block.BIRCH_LOG: Kind(Shape.CUBE, "birch_bark", "rings", "rings", 60, Block.BIRCH_LOG),
    Block.BIRCH_LEAVES: Kind(Shape.CUBE, "birch_leaves", break_steps=6),
    Block.GRASS: Kind(Shape.PLANT, "grass", break_steps=1),
    Block.POPPY: Kind(Shape.PLANT, "poppy", break_steps=1, drop=Block.POPPY),
    Block.DANDELION: Kind(Shape.PLANT, "dandelion", break_steps=1, drop=Block.DANDELION),
}

_ROWS = [KINDS[block] for block in Block]
SHAPE = np.array([kind.shape for kind in _ROWS], np.uint8)
SOLID = SHAPE == Shape.CUBE
BREAK_STEPS = np.array([kind.break_steps for kind in _ROWS], np.int32)
DROP = np.array([kind.drop for kind in _ROWS], np.uint8)
SIDE_TEXTURE = np.array([TEXTURE_IDS[kind.side] for kind in _ROWS], np.uint8)
TOP_TEXTURE = np.array([TEXTURE_IDS[kind.top or kind.side] for kind in _ROWS], np.uint8)
BOTTOM_TEXTURE = np.array([TEXTURE_IDS[kind.bottom or kind.side] for kind in _ROWS], np.uint8)
