"""The teacher of the rewarded tasks. It works back from each milestone through the recipes.

It knows where the nearest ore lies, and digs straight for it.
"""

import math
from collections import Counter
from collections.abc import Generator, Iterator
from functools import partial

import numpy as np

from worlds.actions import Action, Key
from worlds.tasks import TaskSpec
from worlds.teachers import menus
from worlds.teachers.pilot import SIDES, Move, Pilot, moved
from worlds.teachers.tunnels import mine, tunnel
from worlds.voxel.blocks import SOLID, YIELDING, Block
from worlds.voxel.entities import Species
from worlds.voxel.grid import HEIGHT, SIZE, Position, on_map
from worlds.voxel.items import ITEM_NAMES, ITEMS, LOGS, PLANKS
from worlds.voxel.recipes import BURN_STEPS, CRAFTING, SMELTING, Ingredient, Recipe
from worlds.voxel.screens import Screen
from worlds.voxel.world import VoxelWorld

OPTIONS = (
    "find_tree",
    "chop",
    "craft",
    "dig_for_stone",
    "dig_for_iron",
    "smelt",
    "dig_for_diamond",
    "finish",
)

_LOG_BLOCKS = [Block[log.upper()] for log in LOGS]
_MINED = {  # the block, the option, and the tool that it takes
    "cobblestone": (Block.STONE, "dig_for_stone", "wooden_pickaxe"),
    "iron_ore": (Block.IRON_ORE, "dig_for_iron", "stone_pickaxe"),
    "diamond": (Block.DIAMOND_ORE, "dig_for_diamond", "iron_pickaxe"),
}
# Gathered at one go, so that it need not climb back for more.
_ENOUGH = {"log": 8, "planks": 32, "stick": 8, "cobblestone": 11}
_HIGHEST_LOG = 5  # above the ground
_ATTEMPTS = 40


class ObtainingTeacher(Pilot):
    def __init__(
        self, world: VoxelWorld, rng: np.random.Generator, best: bool, task: TaskSpec
    ) -> None:
        super().__init__(world, rng, best)
        self._task = task
        self._given_up: set[Position] = set()

    def play(self) -> Iterator[Action]:
        milestones = self._task.milestones
        iron = 3 if "iron_pickaxe" in (milestone.name for milestone in milestones) else 1
        amounts = _ENOUGH | {"iron_ore": iron, "iron_ingot": iron}
        for milestone in milestones:
            items = tuple(item for item in milestone.items if item in ITEMS)
            amount = milestone.times if milestone.times > 1 else amounts.get(milestone.name, 1)
            yield from self._obtain(items, amount)
            yield from self.wait(0 if self.best else int(self.rng.integers(30)))

    def _count(self, items: Ingredient) -> int:
        counts = self.world.inventory.counts()
        return sum(counts[item] for item in items)

    def _obtain(self, items: Ingredient, amount: int) -> Iterator[Action]:
        for _ in range(_ATTEMPTS + amount):
            if (missing := amount - self._count(items)) <= 0:
                return
            if items[0] in LOGS:
                yield from self._chop(missing)
            elif items[0] in _MINED:
                yield from self._dig_for(items[0], amount)
            elif items[0] in PLANKS:
                yield from self._obtain(LOGS, 1)
                log = max(LOGS, key=lambda log: self._count((log,)))
                times = min(self._count((log,)), math.ceil(missing / 4))
                yield from self._make(CRAFTING[LOGS.index(log)], times)
            else:
                recipe = next(r for r in CRAFTING + SMELTING if r.result.item == items[0])
                yield from self._make(recipe, math.ceil(missing / recipe.result.amount))

    def _nearest(self, kinds: list[Block], reach: int) -> np.ndarray:
        """Such blocks [n, 3] within `reach` columns, the quickest to get at first."""
        x, y, z = self.world.body.feet
        across, along = np.arange(x - reach, x + reach + 1), np.arange(z - reach, z + reach + 1)
        window = self.world.grid.blocks.reshape(SIZE, SIZE, HEIGHT)[
            np.ix_(across % SIZE, along % SIZE)
        ]
        rows, columns, levels = np.nonzero(np.isin(list(Block), kinds)[window])
        cells = np.stack([across[rows], levels, along[columns]], axis=1)
        offsets = np.abs(cells - (x, y, z))
        flat = offsets[:, 0] + offsets[:, 2]
        ordered = cells[
            np.argsort(np.maximum(flat, offsets[:, 1]) + 0.3 * offsets.sum(axis=1), kind="stable")
        ]
        return np.array(
            [c for c in ordered[:200].tolist() if on_map(c) not in self._given_up], int
        ).reshape(-1, 3)

    def _chop(self, missing: int) -> Iterator[Action]:
        self.option, heights = "find_tree", self.world.land.heights
        for reach in (16, 56, 120):
            logs = self._nearest(_LOG_BLOCKS, reach)
            logs = logs[logs[:, 1] == heights[logs[:, 0] % SIZE, logs[:, 2] % SIZE] + 1]
            if len(logs):
                break
        else:
            return
        x, y, z = trunk = tuple(logs[0].tolist())
        self._given_up.add(on_map(trunk))
        beside = np.array(
            [(x + dx, y + dy, z + dz) for dx, _, dz in SIDES[1:5] for dy in (-1, 0, 1)]
        )
        if not (yield from self.go(beside, min(40 + 4 * self._distance(trunk), 250))):
            yield from tunnel(self, trunk, lambda: self._distance(trunk) <= 1)
        self.option = "chop"
        for rise in range(min(_HIGHEST_LOG, missing)):
            if self.block((x, y + rise, z)) in _LOG_BLOCKS:
                yield from mine(self, (x, y + rise, z))
        yield from self._collect(LOGS)

    def _distance(self, cell: Position) -> int:
        return sum(
            abs(there - here) for there, here in zip(cell, self.world.body.feet, strict=True)
        )

    def _dig_for(self, item: str, amount: int) -> Iterator[Action]:
        block, option, tool = _MINED[item]
        yield from self._obtain((tool,), 1)
        self.option = option
        found = next((c for reach in (6, 30, 90) if len(c := self._nearest([block], reach))), None)
        if found is None:
            return
        target = tuple(found[0].tolist())
        self._given_up.add(on_map(target))
        if self.world.body.in_water:
            yield from self._wade_ashore()

        def enough() -> bool:
            return self._count((item,)) >= amount

        yield from tunnel(self, target, lambda: enough() or self._distance(target) <= 1)
        if not enough():
            yield from mine(self, target)
            yield from self._collect((item,))

    def _wade_ashore(self) -> Move:
        turf = self._nearest([Block.GRASS_BLOCK, Block.COLD_TURF], 40)
        return (yield from self.go(turf + np.array((0, 1, 0))))

    def _collect(self, items: Ingredient) -> Iterator[Action]:
        """Wait for what was dropped to land, and fetch what is out of reach."""
        wanted = [ITEM_NAMES.index(item) for item in items]

        def lying() -> list[Position]:
            rows = self.world.landscape.entities
            rows = rows[(rows["species"] == Species.ITEM) & np.isin(rows["item"], wanted)]
            cells = [
                self.nearby(tuple(map(math.floor, row))) for row in rows[["x", "y", "z"]].tolist()
            ]
            return [cell for cell in cells if self._distance(cell) < 7]

        def gone(cell: Position) -> bool:
            return cell not in lying()

        for _ in range(7):
            yield from self.wait(2 if lying() else 0)
        for cell in lying()[:3]:
            if cell in lying() and abs(cell[1] - self.world.body.y) < 3.5:
                yield from tunnel(self, cell, partial(gone, cell))

    def _make(self, recipe: Recipe, times: int) -> Iterator[Action]:
        smelted = recipe in SMELTING
        station = "furnace" if smelted else "crafting_table" if recipe.side > 2 else None
        needs = Counter(ingredient for row in recipe.rows for ingredient in row if ingredient)
        needs = Counter({ingredient: count * times for ingredient, count in needs.items()})
        if smelted:
            needs[PLANKS] += times
        if station and not self._within_reach(station):
            needs[station,] += 1
        for ingredient in [*needs, *needs]:  # getting one can use up another
            yield from self._obtain(ingredient, needs[ingredient])
        if any(self._count(ingredient) < count for ingredient, count in needs.items()):
            return
        self.option = "smelt" if smelted else "craft"
        if station:
            yield from self._open(station)
        else:
            yield from menus.toggle_screen(self)
        if screen := self.world.screen:
            yield from menus.choose_recipe(self, screen, recipe, times)
            if smelted:
                yield from self._fire(screen, times)
            yield from menus.click(self, screen, screen.result, shift=True)
            yield from menus.toggle_screen(self)

    def _fire(self, screen: Screen, times: int) -> Iterator[Action]:
        fuel = next(
            item for item in ("coal", *PLANKS) if self._count((item,)) and item in BURN_STEPS
        )
        yield from menus.click(self, screen, menus.slot_with(screen, fuel), shift=True)
        while screen.result.stack.amount < times and (
            screen.gauges()[1] or screen.work[1].stack.amount
        ):
            yield Action()
        yield from menus.click(self, screen, screen.work[1], shift=True)

    def _within_reach(self, station: str) -> Position | None:
        cells = [tuple(cell) for cell in self._nearest([Block[station.upper()]], 2).tolist()]
        return next((cell for cell in cells if self._distance(cell) <= 3), None)

    def _open(self, station: str) -> Iterator[Action]:
        cell = self._within_reach(station)
        if cell is None and self._count((station,)):
            cell = yield from self._set_down(station)
        if cell and (yield from self.aim_at(cell)):
            yield from self.wait(4)
            yield from self.tap(Key.USE)
        elif cell:
            self._given_up.add(on_map(cell))

    def _set_down(self, station: str) -> Generator[Action, None, Position | None]:
        """Beside the feet: on open ground if there is some, or else in a niche dug for it."""
        feet = self.world.body.feet
        yield from self.settle(feet)
        spots = [moved(feet, side) for side in SIDES[1:5]]
        spots = [spot for spot in spots if SOLID[self.block(moved(spot, SIDES[0]))]]
        for spot in sorted(spots, key=lambda spot: not YIELDING[self.block(spot)]):
            if YIELDING[self.block(spot)] or (yield from mine(self, spot)):
                yield from menus.hold(self, station, spare=7)
                if (yield from self.place(spot, patience=10)):
                    return spot
        yield from tunnel(self, moved(feet, (3, 0, 3)), lambda: self._distance(feet) > 1)
        return None
