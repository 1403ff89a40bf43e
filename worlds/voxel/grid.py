"""The blocks and their daylight. The land wraps around, so that it has no edge.

x runs east, y up and z south. Arrays are flat over [x, z, y] and are indexed through `cell`.
"""

import math
from typing import NamedTuple

import numpy as np

from worlds.voxel.blocks import SHAPE, SOLID, Block, Shape
from worlds.voxel.compiling import inline, kernel

SIZE = 256
HEIGHT = 64
CHUNK = 16
CHUNKS = SIZE // CHUNK
DAYLIGHT = 15  # under the open sky; one less for each block away from it


class Grid(NamedTuple):
    blocks: np.ndarray  # uint8 [SIZE * SIZE * HEIGHT]
    light: np.ndarray  # uint8, the same shape
    revisions: np.ndarray  # int32 [CHUNKS, CHUNKS], raised when a chunk's look may have changed


class Hit(NamedTuple):
    """The first block along a ray, and the cell that the ray was in just before it."""

    found: bool
    block: tuple[int, int, int]
    before: tuple[int, int, int]


@inline
def cell(x: int, y: int, z: int) -> int:
    """The top layer is always air and the bottom one bedrock, so clamping y is exact."""
    return ((x & SIZE - 1) * SIZE + (z & SIZE - 1)) * HEIGHT + min(max(y, 0), HEIGHT - 1)


@inline
def cell_at(x: float, y: float, z: float) -> int:
    return cell(math.floor(x), math.floor(y), math.floor(z))


@kernel
def block_and_light(grid: Grid, x: float, y: float, z: float) -> tuple[int, int]:
    at = cell_at(x, y, z)
    return grid.blocks[at], grid.light[at]


def nearest_offset(offset: np.ndarray) -> np.ndarray:
    """The shortest form of an offset along x or z, given that the land wraps."""
    return (offset + SIZE / 2) % SIZE - SIZE / 2


@kernel
def relight(grid: Grid, west: int, north: int, span: int) -> None:
    """Work out the daylight afresh in a square of columns, taking its surroundings as right."""
    blocks, light = grid.blocks, grid.light
    shaded = np.empty(span * span * HEIGHT, np.int32)
    count = 0
    for x in range(west, west + span):
        for z in range(north, north + span):
            base = cell(x, 0, z)
            column, lit = blocks[base : base + HEIGHT], light[base : base + HEIGHT]
            top = HEIGHT - 1
            while not SOLID[column[top]]:
                top -= 1
            for y in range(HEIGHT):
                lit[y] = DAYLIGHT if y > top else 0
            for y in range(top):
                if not SOLID[column[y]]:
                    shaded[count] = base + y
                    count += 1

    # Sweeping forwards and backwards in turn carries the light in every direction in a few passes.
    changed, backwards = True, False
    while changed:
        changed, backwards = False, not backwards
        for index in range(count):
            at = shaded[count - 1 - index if backwards else index]
            x, y, z = at // (SIZE * HEIGHT), at % HEIGHT, at // HEIGHT % SIZE
            along_x = max(light[cell(x - 1, y, z)], light[cell(x + 1, y, z)])
            along_z = max(light[cell(x, y, z - 1)], light[cell(x, y, z + 1)])
            brightest = max(along_x, along_z, light[at - 1], light[at + 1])
            if brightest > light[at] + 1:
                light[at] = brightest - 1
                changed = True


def set_block(grid: Grid, x: int, y: int, z: int, block: int) -> None:
    """Change one block, with the light and the chunks that it can affect."""
    grid.blocks.reshape(SIZE, SIZE, HEIGHT)[x % SIZE, z % SIZE, y] = block
    relight(grid, x - DAYLIGHT, z - DAYLIGHT, 2 * DAYLIGHT + 1)
    around = np.arange(-1, 2)
    grid.revisions[np.ix_((x // CHUNK + around) % CHUNKS, (z // CHUNK + around) % CHUNKS)] += 1


@inline
def _first_crossing(start: float, direction: float) -> float:
    if direction == 0:
        return math.inf
    return (math.floor(start) + (direction > 0) - start) / direction


@kernel
def cast_ray(
    blocks: np.ndarray,
    start: tuple[float, float, float],
    direction: tuple[float, float, float],
    reach: float,
    hit_plants: bool,
) -> Hit:
    """Walk the cells that a ray crosses, for `reach` times the length of `direction`."""
    x, y, z = math.floor(start[0]), math.floor(start[1]), math.floor(start[2])
    dx, dy, dz = direction
    next_x, next_y = _first_crossing(start[0], dx), _first_crossing(start[1], dy)
    next_z = _first_crossing(start[2], dz)
    before = (x, y, z)
    while True:
        block = blocks[cell(x, y, z)]
        if SOLID[block] or (hit_plants and SHAPE[block] == Shape.PLANT):
            return Hit(True, (x, y, z), before)
        before = (x, y, z)
        nearest = min(next_x, next_y, next_z)
        if nearest > reach:
            return Hit(False, before, before)
        if nearest == next_x:
            x, next_x = x + (1 if dx > 0 else -1), next_x + 1 / abs(dx)
        elif nearest == next_y:
            y, next_y = y + (1 if dy > 0 else -1), next_y + 1 / abs(dy)
        else:
            z, next_z = z + (1 if dz > 0 else -1), next_z + 1 / abs(dz)


def lit_grid(blocks: np.ndarray) -> Grid:
    """A grid of these blocks [SIZE, SIZE, HEIGHT], with its floor, ceiling and daylight."""
    blocks[:, :, 0], blocks[:, :, -1] = Block.BEDROCK, Block.AIR
    light = np.zeros(blocks.size, np.uint8)
    grid = Grid(blocks.reshape(-1), light, np.zeros((CHUNKS, CHUNKS), np.int32))
    relight(grid, 0, 0, SIZE)
    return grid
