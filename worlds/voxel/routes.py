"""Finds the way on foot: how far every place is from a goal, and where to walk next."""

import math

import numpy as np

from worlds.voxel.blocks import OBSTACLE, SOLID, STANDING_HEIGHT, WET
from worlds.voxel.compiling import brief_kernel, inline, kernel
from worlds.voxel.grid import HEIGHT, SIZE, cell

UNREACHED = 255
NOWHERE = -1
MAX_DROP = 3
_HEADINGS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)])
_QUEUE = 1 << 17


@brief_kernel
def standable(blocks: np.ndarray, x: int, y: int, z: int) -> bool:
    """Whether the feet can rest here, on ground or afloat."""
    feet, head = blocks[cell(x, y, z)], blocks[cell(x, y + 1, z)]
    if OBSTACLE[feet] or OBSTACLE[head] or WET[head]:
        return False
    return bool(OBSTACLE[blocks[cell(x, y - 1, z)]] or WET[feet])


@inline
def _arrival(blocks: np.ndarray, x: int, y: int, z: int, dx: int, dz: int) -> int:
    """The height reached by one stride, jump or short drop to the next column, or NOWHERE."""
    if standable(blocks, x + dx, y + 1, z + dz):
        fence = STANDING_HEIGHT[blocks[cell(x + dx, y, z + dz)]] > 1
        return NOWHERE if fence or OBSTACLE[blocks[cell(x, y + 2, z)]] else y + 1
    if OBSTACLE[blocks[cell(x + dx, y + 1, z + dz)]]:
        return NOWHERE
    for level in range(y, y - MAX_DROP - 1, -1):
        if OBSTACLE[blocks[cell(x + dx, level, z + dz)]]:
            break
        if standable(blocks, x + dx, level, z + dz):
            return level
    return NOWHERE


@brief_kernel
def stride(blocks: np.ndarray, x: int, y: int, z: int, dx: int, dz: int) -> int:
    """As `_arrival`, but a diagonal stride needs both ways round the corner to be open."""
    if dx and dz and min(_arrival(blocks, x, y, z, dx, 0), _arrival(blocks, x, y, z, 0, dz)) < 0:
        return NOWHERE
    return _arrival(blocks, x, y, z, dx, dz)


@kernel
def costs_to(blocks: np.ndarray, goals: np.ndarray, limit: int) -> np.ndarray:
    """The cost of walking from each cell to the nearest of `goals` [n, 3]: 2 a level block."""
    costs = np.full(len(blocks), UNREACHED, np.uint8)
    queue = np.empty(_QUEUE, np.int64)
    head, tail = 0, 0
    for goal in range(len(goals)):
        if standable(blocks, goals[goal, 0], goals[goal, 1], goals[goal, 2]):
            queue[tail] = cell(goals[goal, 0], goals[goal, 1], goals[goal, 2])
            costs[queue[tail]] = 0
            tail += 1
    while head < tail:
        at = queue[head % _QUEUE]
        head += 1
        x, y, z = at // (SIZE * HEIGHT), at % HEIGHT, at // HEIGHT % SIZE
        for heading in range(len(_HEADINGS)):
            dx, dz = _HEADINGS[heading, 0], _HEADINGS[heading, 1]
            for level in range(y - 1, y + MAX_DROP + 1):
                start = cell(x - dx, level, z - dz)
                cost = costs[at] + (3 if dx and dz else 2) + (level < y)
                cost += 3 * WET[blocks[at]]
                if (
                    cost < min(costs[start], limit)
                    and standable(blocks, x - dx, level, z - dz)
                    and stride(blocks, x - dx, level, z - dz, dx, dz) == y
                ):
                    costs[start], queue[tail % _QUEUE] = cost, start
                    tail += 1
    return costs


@brief_kernel
def waypoint(
    blocks: np.ndarray, costs: np.ndarray, feet: tuple[float, float, float], strides: int
) -> tuple[int, float, float, float]:
    """The cost from here, or UNREACHED, and the spot that lies `strides` along the cheapest way."""
    x, y, z = math.floor(feet[0]), math.floor(feet[1] + 0.5), math.floor(feet[2])
    while y > feet[1] - MAX_DROP - 1 and not standable(blocks, x, y, z):
        y -= 1
    cost, above = costs[cell(x, y, z)], math.floor(feet[1] - 0.3)
    if cost == UNREACHED:  # perhaps the heels are on the lip of a cliff
        for heading in range(len(_HEADINGS)):
            back = (x + _HEADINGS[heading, 0], math.floor(feet[1]), z + _HEADINGS[heading, 1])
            if costs[cell(*back)] != UNREACHED:
                return costs[cell(*back)], back[0] + 0.5, float(back[1]), back[2] + 0.5
    for _ in range(strides):
        # Past a drop the way may double back underneath, and that is no place to head for.
        if y < above - 1:
            break
        above = y
        here = costs[cell(x, y, z)]
        best, steepest = (x, y, z), 0.0
        for heading in range(len(_HEADINGS)):
            dx, dz = _HEADINGS[heading, 0], _HEADINGS[heading, 1]
            level = stride(blocks, x, y, z, dx, dz)
            gain = (float(here) - costs[cell(x + dx, level, z + dz)]) / math.hypot(dx, dz)
            if level != NOWHERE and gain > steepest:
                best, steepest = (x + dx, level, z + dz), gain
        x, y, z = best
    return cost, x + 0.5, float(y), z + 0.5


@brief_kernel
def clear_run(blocks: np.ndarray, feet: tuple[float, float, float], yaw: float, most: int) -> float:
    """How far, up to `most` blocks, one can go straight along `yaw` on dry land."""
    ahead_x, ahead_z = -math.sin(math.radians(yaw)), math.cos(math.radians(yaw))
    run = float(most)
    for shoulder in (-0.3, 0.3):
        start_x, start_z = feet[0] + shoulder * ahead_z, feet[2] - shoulder * ahead_x
        x, y, z = math.floor(feet[0]), math.floor(feet[1]), math.floor(feet[2])
        while y > feet[1] - 2 and not SOLID[blocks[cell(x, y - 1, z)]]:
            y -= 1
        for half in range(1, 2 * most):
            dx = math.floor(start_x + ahead_x * half / 2) - x
            dz = math.floor(start_z + ahead_z * half / 2) - z
            if dx or dz:
                x, y, z = x + dx, _arrival(blocks, x, y, z, dx, dz), z + dz
                if y == NOWHERE or WET[blocks[cell(x, y, z)]]:
                    run = min(run, half / 2)
                    break
    return run
