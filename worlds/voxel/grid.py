"""The blocks and their light. The land wraps around, so that it has no edge.

x runs east, y up and z south. Arrays are flat over [x, z, y] and are indexed through `cell`.
"""

import math
from typing import NamedTuple

import numpy as np

from worlds.voxel.blocks import GLOW, SOLID, Block
from worlds.voxel.compiling import brief_kernel, inline, kernel

SIZE = 256
HEIGHT = 64
CHUNK = 16
CHUNKS = SIZE // CHUNK
DAYLIGHT = 15  # under the open sky; one less for each block away from it

Position = tuple[int, int, int]
Point = tuple[float, float, float]


class Grid(NamedTuple):
    blocks: np.ndarray  # uint8 [SIZE * SIZE * HEIGHT]
    light: np.ndarray  # uint8, the same shape
    revisions: np.ndarray  # int32 [CHUNKS, CHUNKS], raised when a chunk's look may have changed


class Hit(NamedTuple):
    """The first block along a ray, and the cell that the ray was in just before it."""

    found: bool
    block: Position
    before: Position
    distance: float  # in lengths of the ray's direction


@inline
def cell(x: int, y: int, z: int) -> int:
    """The top layer is always air and the bottom one bedrock, so clamping y is exact."""
    return ((x & SIZE - 1) * SIZE + (z & SIZE - 1)) * HEIGHT + min(max(y, 0), HEIGHT - 1)


@inline
def cell_at(x: float, y: float, z: float) -> int:
    return cell(math.floor(x), math.floor(y), math.floor(z))


@brief_kernel
def block_and_light(grid: Grid, x: float, y: float, z: float) -> tuple[int, int]:
    at = cell_at(x, y, z)
    return grid.blocks[at], grid.light[at]


def nearest_offset(offset: np.ndarray) -> np.ndarray:
    """The shortest form of an offset along x or z, given that the land wraps."""
    return (offset + SIZE / 2) % SIZE - SIZE / 2


@inline
def wrapped(offset: float) -> float:
    """`nearest_offset`, for kernels."""
    return (offset + SIZE / 2) % SIZE - SIZE / 2


def on_map(position: Position) -> Position:
    """The one name of a cell, however often the player has walked around the land."""
    return position[0] % SIZE, position[1], position[2] % SIZE


def block_at(grid: Grid, x: int, y: int, z: int) -> int:
    return int(grid.blocks.item(cell.py_func(x, y, z)))  # type: ignore[attr-defined]


@kernel
def relight(grid: Grid, west: int, north: int, span: int) -> None:
    """Work out the light afresh in a square of columns, taking its surroundings as right."""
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
            lit[top + 1 :] = DAYLIGHT
            for y in range(np.uint64(top + 1)):
                lit[y] = GLOW[column[y]]
                if not SOLID[column[y]]:
                    shaded[count] = base + np.int64(y)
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


@inline
def _touch(revisions: np.ndarray, x: int, z: int) -> None:
    """Mark the chunks whose faces can border on this column."""
    for beside_x in (x - 1, x + 1):
        for beside_z in (z - 1, z + 1):
            revisions[beside_x // CHUNK % CHUNKS, beside_z // CHUNK % CHUNKS] += 1


@kernel
def set_block(grid: Grid, x: int, y: int, z: int, block: int) -> None:
    """Change one block, with the light and the chunks that it affects."""
    at = cell(x, y, z)
    old, grid.blocks[at] = grid.blocks[at], block
    _touch(grid.revisions, x, z)
    if SOLID[old] == SOLID[block] and GLOW[old] == GLOW[block]:
        return
    span = 2 * DAYLIGHT + 1
    words = grid.light.view(np.uint64).reshape(SIZE * SIZE, HEIGHT // 8)
    before = np.empty((span * span, HEIGHT // 8), np.uint64)
    for relit in (False, True):
        for column in range(span * span):
            column_x, column_z = x - DAYLIGHT + column // span, z - DAYLIGHT + column % span
            row = cell(column_x, 0, column_z) // HEIGHT
            for word in range(HEIGHT // 8):
                if relit and before[column, word] != words[row, word]:
                    _touch(grid.revisions, column_x, column_z)
                before[column, word] = words[row, word]
        if not relit:
            relight(grid, x - DAYLIGHT, z - DAYLIGHT, span)


@inline
def _first_crossing(start: float, direction: float) -> float:
    if direction == 0:
        return math.inf
    return (math.floor(start) + (direction > 0) - start) / direction


@brief_kernel
def cast_ray(
    blocks: np.ndarray, start: Point, direction: Point, reach: float, stops: np.ndarray
) -> Hit:
    """Walk the cells that a ray crosses, until a block for which `stops` is true.

    `reach` counts in lengths of `direction`.
    """
    x, y, z = math.floor(start[0]), math.floor(start[1]), math.floor(start[2])
    dx, dy, dz = direction
    next_x, next_y = _first_crossing(start[0], dx), _first_crossing(start[1], dy)
    next_z = _first_crossing(start[2], dz)
    before, nearest = (x, y, z), 0.0
    while True:
        if stops[blocks[cell(x, y, z)]]:
            return Hit(True, (x, y, z), before, nearest)
        before = (x, y, z)
        nearest = min(next_x, next_y, next_z)
        if nearest > reach:
            return Hit(False, before, before, reach)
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
