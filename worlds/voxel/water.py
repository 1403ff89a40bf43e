"""Water runs down where it can, and otherwise spreads towards the nearest drop, ever shallower."""

import numpy as np

from worlds.voxel.blocks import DEPTH, OBSTACLE, SHAPE, WET, Block, Shape
from worlds.voxel.compiling import inline, kernel
from worlds.voxel.grid import HEIGHT, SIZE, Grid, Position, cell, set_block

FLOW_EVERY = 5  # steps
_SOUGHT = 4  # blocks within which water finds a drop
_FAR = 99
_WAYS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
_AROUND = [
    (dx, dy, dz)
    for dx, dy, dz in np.ndindex(3, 3, 3)
    if abs(dx - 1) + abs(dy - 1) + abs(dz - 1) < 2
]
_FLOODS = SHAPE != Shape.FRAME
_FLOODS &= ~OBSTACLE


class Water:
    """Looks only at cells beside a change, so still water costs nothing."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._stirred: set[Position] = set()

    @property
    def settled(self) -> bool:
        return not self._stirred

    def stir(self, x: int, y: int, z: int) -> None:
        self._stirred.update(
            ((x + dx - 1) % SIZE, y + dy - 1, (z + dz - 1) % SIZE)
            for dx, dy, dz in _AROUND
            if 1 < y + dy < HEIGHT
        )

    def flow(self) -> None:
        if self._stirred:
            cells, self._stirred = np.array(list(self._stirred)), set()
            for x, y, z in cells[_advance(self._grid, cells)].tolist():
                self.stir(x, y, z)


@kernel
def _advance(grid: Grid, cells: np.ndarray) -> np.ndarray:
    """Which of the cells [n, 3] changed. All look before any moves, so order does not matter."""
    becomes, changed = np.empty(len(cells), np.int64), np.zeros(len(cells), np.bool_)
    for n in range(len(cells)):
        x, y, z = cells[n, 0], cells[n, 1], cells[n, 2]
        becomes[n] = _next_block(grid.blocks, x, y, z)
        changed[n] = becomes[n] != grid.blocks[cell(x, y, z)]
    for n in range(len(cells)):
        if changed[n]:
            set_block(grid, cells[n, 0], cells[n, 1], cells[n, 2], becomes[n])
    return changed


@inline
def _next_block(blocks: np.ndarray, x: int, y: int, z: int) -> int:
    block = np.int64(blocks[cell(x, y, z)])
    if block == Block.WATER.value or not _FLOODS[block]:
        return int(block)
    if WET[blocks[cell(x, y + 1, z)]]:
        return Block.FALLING_WATER.value
    depth = 0
    for way in range(4):
        from_x, from_z = x - _WAYS[way, 0], z - _WAYS[way, 1]
        offered = np.int64(DEPTH[blocks[cell(from_x, y, from_z)]]) - 1
        if offered > depth and _spreads(blocks, from_x, y, from_z, way):
            depth = int(offered)
    if depth:
        return Block.FLOW_1.value + depth - 1
    return Block.AIR.value if WET[block] else int(block)


@inline
def _spreads(blocks: np.ndarray, x: int, y: int, z: int, way: int) -> bool:
    """Whether the water here runs sideways, and that way."""
    under = blocks[cell(x, y - 1, z)]
    if _FLOODS[under] and not under == blocks[cell(x, y, z)] == Block.WATER.value:
        return False
    nearest, own = _FAR, _FAR
    for other in range(4):
        distance = _to_drop(blocks, x, y, z, other)
        nearest, own = min(nearest, distance), distance if other == way else own
    return own == nearest


@inline
def _to_drop(blocks: np.ndarray, x: int, y: int, z: int, way: int) -> int:
    for distance in range(1, _SOUGHT + 1):
        at = cell(x + distance * _WAYS[way, 0], y, z + distance * _WAYS[way, 1])
        if not _FLOODS[blocks[at]] or blocks[at] == Block.WATER.value:
            break
        if _FLOODS[blocks[at - 1]]:
            return distance
    return _FAR
