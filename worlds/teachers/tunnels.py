"""Digging a way towards a place, a stair at a time, clear of water and of long drops."""

import math
from collections import Counter
from collections.abc import Callable, Iterator

from worlds.actions import Action, Key
from worlds.judges.judge import WAYS
from worlds.teachers.menus import hold
from worlds.teachers.pilot import SIDES, Move, Pilot, middle, moved
from worlds.teachers.steering import bearing, mouse
from worlds.voxel.blocks import OBSTACLE, SOLID, TOUCHABLE, WET, Block
from worlds.voxel.grid import Position
from worlds.voxel.items import ITEMS, break_steps, drop_of
from worlds.voxel.routes import MAX_DROP

_MOST_STAIRS = 160


def mine(pilot: Pilot, cell: Position) -> Move:
    """Break a block, and whatever hides it, each with the best tool at hand."""
    for _ in range(6):
        if not TOUCHABLE[pilot.block(cell)]:
            return True
        seen = yield from pilot.aim_at(cell)
        hit = pilot.pointed_at(middle(cell))
        target = cell if seen else hit.block
        if not (seen or hit.found) or not _dry(pilot, target):
            return False
        yield from _take_tool(pilot, Block(pilot.block(target)))
        yield from pilot.dig(target)
    return not TOUCHABLE[pilot.block(cell)]


def _take_tool(pilot: Pilot, block: Block) -> Iterator[Action]:
    inventory = pilot.world.inventory
    tools = [item for item, _ in inventory.slots if item and ITEMS[item].tool]
    best = min(
        [inventory.held.item, *tools], key=lambda t: (not drop_of(block, t), break_steps(block, t))
    )
    if best != inventory.held.item:
        yield from hold(pilot, best)


def _dry(pilot: Pilot, cell: Position) -> bool:
    """Whether it can be broken without letting water in."""
    beside = (pilot.block(moved(cell, side)) for side in SIDES[1:])
    return pilot.block(cell) != Block.BEDROCK and not any(WET[block] for block in beside)


def _stairs(pilot: Pilot, feet: Position) -> Iterator[tuple[Position, list[Position]]]:
    """Each safe next place to stand, with the cells that are in the way to it, highest first."""
    x, y, z = feet
    for dx, dz in WAYS:
        for rise in (-1, 0, 1):
            ahead = [
                (x + dx, level, z + dz) for level in range(max(y, y + rise) + 1, y + rise - 1, -1)
            ]
            way = [(x, y + 2, z)] * (rise > 0) + ahead
            below = [pilot.block((x + dx, y + rise - 1 - n, z + dz)) for n in range(MAX_DROP)]
            drop = next((n for n, block in enumerate(below) if SOLID[block] or WET[block]), None)
            if drop is None or WET[below[drop]] or (drop and rise >= 0):
                continue
            blocked = [cell for cell in way if OBSTACLE[pilot.block(cell)]]
            if all(_dry(pilot, cell) for cell in blocked) and not WET[pilot.block(ahead[-1])]:
                yield (x + dx, y + rise - drop, z + dz), blocked


def tunnel(pilot: Pilot, target: Position, arrived: Callable[[], bool]) -> Move:
    visits: Counter[Position] = Counter()

    def cost(stair: tuple[Position, list[Position]]) -> float:
        (x, y, z), blocked = stair
        flat, deep = abs(target[0] - x) + abs(target[2] - z), abs(target[1] - y)
        turning = abs(bearing(pilot.world.body, x + 0.5, z + 0.5)) / 90
        return (
            max(flat, deep)
            + 0.2 * (flat + deep + turning)
            + 0.1 * len(blocked)
            + 2 * visits[x, y, z]
        )

    for _ in range(_MOST_STAIRS):
        if arrived():
            return True
        visits[pilot.world.body.feet] += 1
        if (stair := min(_stairs(pilot, pilot.world.body.feet), key=cost, default=None)) is None:
            return False
        visits[stair[0]] += 1
        for cell in stair[1]:
            if not (yield from mine(pilot, cell)):
                break
        else:
            yield from _step_to(pilot, stair[0])
    return False


def _step_to(pilot: Pilot, cell: Position) -> Iterator[Action]:
    x, _, z = middle(cell)
    for _ in range(50):
        body = pilot.world.body
        gap, turn = math.hypot(x - body.x, z - body.z), bearing(body, x, z)
        if gap < 0.35:
            if body.on_ground:
                return
            yield Action()
            continue
        keys = Key.FORWARD | Key.JUMP * (cell[1] > body.y or body.in_water) if abs(turn) < 25 else 0
        yield Action(int(keys), mouse((20 - body.pitch) / 2), mouse(turn, pilot.deftness))
