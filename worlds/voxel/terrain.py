"""Grows a seed into land: rolling plains with hills, lakes, woods, flowers, ores and caves."""

from dataclasses import dataclass

import numpy as np

from worlds.voxel.blocks import Block
from worlds.voxel.caves import dig_caves
from worlds.voxel.grid import HEIGHT, SIZE, Grid, lit_grid, nearest_offset

SEA_LEVEL = 25
SOIL_DEPTH = 2
SPAWN_CLEARANCE = 30  # blocks from the spawn to the nearest cave mouth, at least
_VEINS = ((Block.COAL_ORE, 2400), (Block.IRON_ORE, 1300), (Block.GRAVEL, 1200))
_PLANTS = ((Block.GRASS, 0.07), (Block.POPPY, 0.006), (Block.DANDELION, 0.008))


@dataclass(frozen=True)
class Land:
    grid: Grid
    spawn: tuple[float, float, float]
    caves: list[np.ndarray]  # each tunnel's middle line [points, 3] as x, y, z, from its mouth in


def generate(seed: int) -> Land:
    rng = np.random.default_rng(seed)
    heights = _heights(rng)
    blocks = _COLUMNS[heights]
    _scatter_veins(blocks, rng)
    caves = dig_caves(blocks, heights, SEA_LEVEL, rng)
    _plant_trees(blocks, heights, rng)
    _plant_flowers(blocks, heights, rng)
    spawn = _choose_spawn(blocks, heights, caves, rng)
    return Land(lit_grid(blocks), spawn, caves)


def _noise(rng: np.random.Generator, wavelength: int) -> np.ndarray:
    """Smooth noise [SIZE, SIZE] in -1..1 that wraps around."""
    values = rng.uniform(-1, 1, (SIZE // wavelength,) * 2)
    index, share = np.divmod(np.arange(SIZE) + rng.integers(SIZE), wavelength)
    blend = (share / wavelength)[:, None]
    blend = blend * blend * (3 - 2 * blend)
    for _ in range(2):
        low, high = values[index % len(values)], values[(index + 1) % len(values)]
        values = (low + (high - low) * blend).T
    return values


def _heights(rng: np.random.Generator) -> np.ndarray:
    """The y of each column's top block."""
    plain = 4.0 + 4.5 * _noise(rng, 64) + 2.2 * _noise(rng, 32) + 0.9 * _noise(rng, 16)
    hills = np.maximum(_noise(rng, 32) + 0.4 * _noise(rng, 16) + 0.1 * _noise(rng, 8) - 0.3, 0)
    return (SEA_LEVEL + plain + 13 * np.minimum(hills, 1)).astype(np.intp)


def _column(top: int) -> np.ndarray:
    column = np.full(HEIGHT, Block.AIR, np.uint8)
    column[: SEA_LEVEL + 1] = Block.WATER
    column[: top + 1] = Block.STONE
    shore = top <= SEA_LEVEL
    column[max(top - SOIL_DEPTH, 0) : top] = Block.SAND if shore else Block.DIRT
    column[top] = Block.SAND if shore else Block.GRASS_BLOCK
    return column


_COLUMNS = np.array([_column(top) for top in range(HEIGHT)])


def _scatter_veins(blocks: np.ndarray, rng: np.random.Generator) -> None:
    for block, veins in _VEINS:
        starts = rng.integers((0, 0, 2), (SIZE, SIZE, SEA_LEVEL + 12), (veins, 1, 3))
        x, z, y = (starts + rng.integers(2, size=(veins, 8, 3))).reshape(-1, 3).T
        x, z = x % SIZE, z % SIZE
        in_stone = blocks[x, z, y] == Block.STONE
        blocks[x[in_stone], z[in_stone], y[in_stone]] = block


def _open_turf(blocks: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Which columns [SIZE, SIZE] have grass on top and nothing standing on it."""
    tops = np.arange(SIZE * SIZE).reshape(SIZE, SIZE) * HEIGHT + heights
    turf: np.ndarray = blocks.take(tops) == Block.GRASS_BLOCK
    return turf & (blocks.take(tops + 1) == Block.AIR)


# A crown's leaves as x, z and y from the top of the trunk.
_CROWN = np.array(
    [
        (x, z, y)
        for y, reach, corner in ((-2, 2, 3), (-1, 2, 3), (0, 1, 2), (1, 1, 1))
        for x in range(-reach, reach + 1)
        for z in range(-reach, reach + 1)
        if abs(x) + abs(z) <= corner
    ]
)


def _plant_trees(blocks: np.ndarray, heights: np.ndarray, rng: np.random.Generator) -> None:
    chance = 0.0012 + 0.03 * np.maximum(_noise(rng, 32) - 0.4, 0)
    x, z = np.nonzero(_open_turf(blocks, heights) & (rng.random((SIZE, SIZE)) < chance))
    ground = heights[x, z]
    top = ground + rng.integers(5, 8, len(x))
    birch = rng.random(len(x)) < 0.25

    leaf_x, leaf_z, leaf_y = (np.stack([x, z, top], axis=1)[:, None] + _CROWN).transpose(2, 0, 1)
    crowns = (leaf_x % SIZE, leaf_z % SIZE, leaf_y)
    leaves = np.where(birch, Block.BIRCH_LEAVES, Block.OAK_LEAVES)[:, None]
    blocks[crowns] = np.where(blocks[crowns] == Block.AIR, leaves, blocks[crowns])
    logs = np.where(birch, Block.BIRCH_LOG, Block.OAK_LOG)
    for rise in range(1, 8):
        blocks[x, z, np.minimum(ground + rise, top)] = logs


def _plant_flowers(blocks: np.ndarray, heights: np.ndarray, rng: np.random.Generator) -> None:
    turf = _open_turf(blocks, heights)
    for plant, chance in _PLANTS:
        x, z = np.nonzero(turf & (rng.random((SIZE, SIZE)) < chance * (1 + _noise(rng, 16))))
        blocks[x, z, heights[x, z] + 1] = plant


def _choose_spawn(
    blocks: np.ndarray, heights: np.ndarray, caves: list[np.ndarray], rng: np.random.Generator
) -> tuple[float, float, float]:
    spots = rng.choice(np.argwhere(_open_turf(blocks, heights)), 200)
    x, z = spots.T
    headroom = blocks[x, z, heights[x, z] + 2] == Block.AIR
    mouths = np.array([cave[0, ::2] for cave in caves])
    clearance = np.linalg.norm(nearest_offset(spots[:, None] - mouths), axis=-1).min(axis=1)
    best = np.argmax(headroom * np.minimum(clearance, SPAWN_CLEARANCE))
    return float(x[best] + 0.5), float(heights[x[best], z[best]] + 1), float(z[best] + 0.5)
