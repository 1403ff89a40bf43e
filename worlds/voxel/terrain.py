"""Grows a seed into land: hills or mountains, lakes, ores, caves, trees, and perhaps a village."""

from dataclasses import dataclass, field

import numpy as np

from worlds.voxel.biomes import BIOMES, Biome
from worlds.voxel.blocks import Block
from worlds.voxel.caves import dig_caves
from worlds.voxel.entities import ANIMALS, Species
from worlds.voxel.grid import HEIGHT, SIZE, Grid, Point, lit_grid, nearest_offset
from worlds.voxel.villages import ARCHITECTURES, MIDDLE, RADIUS, Village, build_village

SOIL_DEPTH = 2
SNOW_LINE = 46
SPAWN_CLEARANCE = 30  # blocks from the spawn to the nearest cave mouth, at least
HERDS, HERD_SIZE, VILLAGERS = 2, 3, 7  # herds of each kind
# Each block, how many veins it has, and the y that they stay below.
_VEINS = (
    (Block.COAL_ORE, 2400, 40),
    (Block.GRAVEL, 1200, 36),
    (Block.IRON_ORE, 1300, 24),
    (Block.DIAMOND_ORE, 110, 9),
)
_FROM_MIDDLE = np.hypot(*(np.indices((SIZE, SIZE)) - MIDDLE))


@dataclass(frozen=True)
class Land:
    grid: Grid
    heights: np.ndarray  # [x, z], the y of the ground as it was made
    spawn: Point
    # Each tunnel's middle line [points, 3] as x, y, z, from its mouth in.
    caves: list[np.ndarray] = field(default_factory=list)
    village: Village | None = None
    creatures: list[tuple[Species, Point, int]] = field(default_factory=list)  # with their luck


def generate(seed: int, biome_name: str = "plains", settled: bool = False) -> Land:
    rng, biome = np.random.default_rng(seed), BIOMES[biome_name]
    relief = _mountains(rng) if biome.mountains else _hills(rng)
    if settled:
        relief = 4.5 + (relief - 4.5) * np.clip((_FROM_MIDDLE - RADIUS) / 16, 0, 1)
    heights = (biome.sea_level + relief).astype(np.intp)
    wild = settled * (RADIUS + 3) <= _FROM_MIDDLE
    blocks = np.array([_column(top, biome) for top in range(HEIGHT)])[heights]
    if biome.mountains:
        _bare_cliffs(blocks, heights)
    _scatter_veins(blocks, rng)
    caves = dig_caves(blocks, heights, biome.sea_level, wild, rng)
    village = None
    if settled:
        village = build_village(
            blocks, int(heights[MIDDLE, MIDDLE]), ARCHITECTURES[biome_name], rng
        )
    _plant_trees(blocks, heights, biome, wild, rng)
    _plant_flowers(blocks, heights, biome, wild, rng)

    free = _open_turf(blocks, heights, biome, headroom=2)
    if village is None:
        return Land(
            lit_grid(blocks), heights, _standing(heights, _far_from(caves, free, rng)), caves
        )
    spawn = _standing(heights, rng.choice(np.argwhere(free & (_FROM_MIDDLE < 14))))
    return Land(lit_grid(blocks), heights, spawn, caves, village, _creatures(heights, free, rng))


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


def _hills(rng: np.random.Generator) -> np.ndarray:
    """Blocks above the sea."""
    plain = 4.0 + 4.5 * _noise(rng, 64) + 2.2 * _noise(rng, 32) + 0.9 * _noise(rng, 16)
    hills = np.maximum(_noise(rng, 32) + 0.4 * _noise(rng, 16) + 0.1 * _noise(rng, 8) - 0.3, 0)
    relief: np.ndarray = plain + 13 * np.minimum(hills, 1)
    return relief


def _mountains(rng: np.random.Generator) -> np.ndarray:
    """Shelves that end in a cliff in some places and in a walkable slope in others."""
    mass = _noise(rng, 64) + 0.5 * _noise(rng, 32) + 0.12 * _noise(rng, 16) + 0.04 * _noise(rng, 8)
    level = 14 + 30 * np.tanh(0.8 * mass) * np.where(mass < 0, 0.7, 1)
    shelf, part = np.divmod(level, 11)
    cliffs = 11 * shelf + 0.25 * part + 8.25 * np.clip((part - 5) * 2.5, 0, 1)
    relief: np.ndarray = level + (cliffs - level) * np.clip(0.55 + 2 * _noise(rng, 32), 0, 1)
    return relief


def _column(top: int, biome: Biome) -> np.ndarray:
    column = np.full(HEIGHT, Block.AIR, np.uint8)
    column[: biome.sea_level + 1] = Block.WATER
    column[: top + 1] = Block.STONE
    shore, snowy = top <= biome.sea_level, biome.mountains and top >= SNOW_LINE
    column[max(top - SOIL_DEPTH, 0) : top] = Block.SAND if shore else biome.soil
    column[top] = Block.SAND if shore else Block.SNOWY_TURF if snowy else biome.turf
    return column


def _bare_cliffs(blocks: np.ndarray, heights: np.ndarray) -> None:
    lowest = np.min([np.roll(heights, way, axis) for way in (1, -1) for axis in (0, 1)], axis=0)
    x, z = np.nonzero(heights - lowest > 2)
    for depth in range(SOIL_DEPTH + 1):
        blocks[x, z, heights[x, z] - depth] = Block.STONE


def _scatter_veins(blocks: np.ndarray, rng: np.random.Generator) -> None:
    for block, veins, ceiling in _VEINS:
        starts = rng.integers((0, 0, 2), (SIZE, SIZE, ceiling - 1), (veins, 1, 3))
        x, z, y = (starts + rng.integers(2, size=(veins, 8, 3))).reshape(-1, 3).T
        x, z = x % SIZE, z % SIZE
        in_stone = blocks[x, z, y] == Block.STONE
        blocks[x[in_stone], z[in_stone], y[in_stone]] = block


def _open_turf(
    blocks: np.ndarray, heights: np.ndarray, biome: Biome, headroom: int = 1
) -> np.ndarray:
    """Which dry columns [SIZE, SIZE] have turf on top and nothing standing on it."""
    tops = np.arange(SIZE * SIZE).reshape(SIZE, SIZE) * HEIGHT + heights
    free: np.ndarray = (blocks.take(tops) == biome.turf) & (heights > biome.sea_level)
    for rise in range(1, headroom + 1):
        free &= blocks.take(tops + rise) == Block.AIR
    return free


def _plant_trees(
    blocks: np.ndarray,
    heights: np.ndarray,
    biome: Biome,
    wild: np.ndarray,
    rng: np.random.Generator,
) -> None:
    thickness = 1 + biome.groves * np.maximum(_noise(rng, 32) - 0.4, 0)
    room = _open_turf(blocks, heights, biome) & wild & (heights < HEIGHT - 12)
    for tree, chance in biome.trees:
        x, z = np.nonzero(room & (rng.random((SIZE, SIZE)) < chance * thickness))
        ground, room[x, z] = heights[x, z], False
        top = ground + rng.integers(tree.heights.start, tree.heights.stop, len(x))
        leaf_x, leaf_z, leaf_y = (np.stack([x, z, top], axis=1)[:, None] + tree.crown()).T
        crowns = (leaf_x % SIZE, leaf_z % SIZE, leaf_y)
        blocks[crowns] = np.where(blocks[crowns] == Block.AIR, tree.leaves, blocks[crowns])
        for rise in range(1, tree.heights.stop):
            blocks[x, z, np.minimum(ground + rise, top)] = tree.log


def _plant_flowers(
    blocks: np.ndarray,
    heights: np.ndarray,
    biome: Biome,
    wild: np.ndarray,
    rng: np.random.Generator,
) -> None:
    lushness = _open_turf(blocks, heights, biome) * np.where(wild, 1, 0.25)
    for plant, chance in biome.plants:
        x, z = np.nonzero(rng.random((SIZE, SIZE)) < chance * lushness * (1 + _noise(rng, 16)))
        blocks[x, z, heights[x, z] + 1] = plant


def _far_from(caves: list[np.ndarray], free: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    spots = rng.choice(np.argwhere(free), 200)
    mouths = np.array([cave[0, ::2] for cave in caves]).reshape(-1, 2)
    distances = np.linalg.norm(nearest_offset(spots[:, None] - mouths), axis=-1)
    column: np.ndarray = spots[distances.min(axis=1, initial=SPAWN_CLEARANCE).argmax()]
    return column


def _standing(heights: np.ndarray, column: np.ndarray) -> Point:
    x, z = column.tolist()
    return x + 0.5, float(heights[x, z] + 1), z + 0.5


def _creatures(
    heights: np.ndarray, free: np.ndarray, rng: np.random.Generator
) -> list[tuple[Species, Point, int]]:
    streets = rng.choice(np.argwhere(free & (_FROM_MIDDLE < 18)), VILLAGERS, replace=False)
    placed = [(Species.VILLAGER, column) for column in streets]
    pasture = np.argwhere(free & (_FROM_MIDDLE > 15) & (_FROM_MIDDLE < RADIUS + 5))
    for species in ANIMALS * HERDS:
        nearest = np.abs(pasture - rng.choice(pasture)).sum(axis=1).argsort(kind="stable")[:30]
        placed += [(species, pasture[n]) for n in rng.choice(nearest, HERD_SIZE, replace=False)]
    return [(kind, _standing(heights, at), int(rng.integers(1, 2**31 - 1))) for kind, at in placed]
