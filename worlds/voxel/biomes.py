"""What the ground is made of in each kind of land, and what grows on it."""

from dataclasses import dataclass

import numpy as np

from worlds.voxel.blocks import Block


@dataclass(frozen=True)
class Tree:
    log: Block
    leaves: Block
    heights: range
    layers: tuple[tuple[int, int, int], ...]  # y from the trunk's top; reach; reach to a corner

    def crown(self) -> np.ndarray:
        """Its leaves [n, 3] as x, z and y from the top of the trunk."""
        spots = [
            (x, z, y)
            for y, reach, corner in self.layers
            for x in range(-reach, reach + 1)
            for z in range(-reach, reach + 1)
            if abs(x) + abs(z) <= corner
        ]
        return np.array(spots, int).reshape(-1, 3)


_ROUND = ((-2, 2, 3), (-1, 2, 3), (0, 1, 2), (1, 1, 1))
_CONE = ((-3, 2, 3), (-2, 1, 1), (-1, 2, 2), (0, 1, 1), (1, 0, 0), (2, 0, 0))
OAK = Tree(Block.OAK_LOG, Block.OAK_LEAVES, range(5, 8), _ROUND)
BIRCH = Tree(Block.BIRCH_LOG, Block.BIRCH_LEAVES, range(5, 8), _ROUND)
SPRUCE = Tree(Block.SPRUCE_LOG, Block.SPRUCE_LEAVES, range(6, 9), _CONE)
ACACIA = Tree(Block.ACACIA_LOG, Block.ACACIA_LEAVES, range(5, 7), ((0, 3, 4), (1, 2, 2)))
CACTUS = Tree(Block.CACTUS, Block.AIR, range(1, 4), ())
_MEADOW = ((Block.GRASS, 0.07), (Block.POPPY, 0.006), (Block.DANDELION, 0.008))


@dataclass(frozen=True)
class Biome:
    turf: Block = Block.GRASS_BLOCK
    soil: Block = Block.DIRT
    trees: tuple[tuple[Tree, float], ...] = ((OAK, 0.0009), (BIRCH, 0.0003))  # and chance a column
    groves: float = 25.0  # how many times thicker they stand in a wood
    plants: tuple[tuple[Block, float], ...] = _MEADOW
    mountains: bool = False
    sea_level: int = 25


BIOMES = {
    "plains": Biome(),
    "forest": Biome(trees=((OAK, 0.013), (BIRCH, 0.005)), groves=1.5),
    "mountains": Biome(
        trees=((SPRUCE, 0.001), (OAK, 0.0004)), groves=12, mountains=True, sea_level=13
    ),
    "desert": Biome(Block.SAND, Block.SANDSTONE, ((CACTUS, 0.003),), 0, ((Block.DRY_TUFT, 0.008),)),
    "savanna": Biome(Block.DRY_TURF, Block.DIRT, ((ACACIA, 0.002),), 4, ((Block.DRY_TUFT, 0.09),)),
    "taiga": Biome(Block.COLD_TURF, Block.DIRT, ((SPRUCE, 0.008),), 3, ((Block.GRASS, 0.04),)),
    "snowy": Biome(Block.SNOWY_TURF, Block.DIRT, ((SPRUCE, 0.002),), 8, ()),
}
