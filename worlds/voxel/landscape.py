"""Everything in a world but the player: blocks, water, furnaces, creatures and dropped items."""

import math

import numpy as np

from worlds.voxel import entities
from worlds.voxel.blocks import SHAPE, Block, Shape
from worlds.voxel.body import HALF_WIDTH, Body
from worlds.voxel.entities import ENTITY, FOODS, HEALTH, HEIGHTS, ITEM_LIFE, Species
from worlds.voxel.furnace import Furnace
from worlds.voxel.grid import Grid, Point, Position, block_at, nearest_offset, on_map, set_block
from worlds.voxel.inventory import Inventory
from worlds.voxel.items import ITEM_NAMES, Stack
from worlds.voxel.routes import costs_to, standable
from worlds.voxel.water import FLOW_EVERY, Water

_TEMPTED = {food: sum(1 << species for species in eaters) for food, eaters in FOODS.items()}
_LURE_COST = 40  # the longest way round that an animal finds to its food
_NO_COSTS = np.zeros(1, np.uint8)


class Landscape:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.water = Water(grid)
        self.furnaces: dict[Position, Furnace] = {}
        self.steps = 0
        self._rows = np.zeros(entities.CAPACITY, ENTITY)
        self.entities = self._rows[:0]  # the rows that have ever been used
        self._lure: tuple[Position | None, np.ndarray] = (None, _NO_COSTS)

    def block_at(self, position: Position) -> int:
        return block_at(self.grid, *position)

    def change(self, position: Position, block: int) -> None:
        x, y, z = position
        if furnace := self.furnaces.pop(on_map(position), None):
            for stack in furnace.slots:
                self.drop(stack, (x + 0.5, y + 0.3, z + 0.5))
        set_block(self.grid, x, y, z, int(block))
        if block == Block.FURNACE:
            self.furnaces[on_map(position)] = Furnace()
        if SHAPE[block] == Shape.EMPTY and SHAPE[self.block_at((x, y + 1, z))] == Shape.PLANT:
            self.change((x, y + 1, z), Block.AIR)
        self.water.stir(x, y, z)
        self._lure = (None, _NO_COSTS)

    def creatures(self) -> np.ndarray:
        living: np.ndarray = self.entities[self.entities["health"] > 0]
        return living

    def crowded(self, position: Position, height: float) -> bool:
        """Whether a creature is in the way of something this high."""
        x, y, z = position
        living = self.creatures()
        apart = np.abs(nearest_offset(np.array([living["x"] - x - 0.5, living["z"] - z - 0.5])))
        level = (living["y"] < y + height) & (living["y"] + HEIGHTS[living["species"]] > y)
        return bool(((apart < 0.5 + HALF_WIDTH).all(axis=0) & level).any())

    def spawn(self, species: Species, spot: Point, luck: int = 1) -> np.void:
        entity = self._free_row()
        entity["species"], entity["health"], entity["luck"] = species, HEALTH[species], luck
        entity["x"], entity["y"], entity["z"] = spot
        entity["home_x"], entity["home_z"], entity["yaw"] = spot[0], spot[2], luck % 7
        return entity

    def drop(self, stack: Stack, spot: Point, thrown_at: float | None = None) -> None:
        """Let a stack fall, or throw it along a yaw in degrees."""
        if not stack.amount:
            return
        entity = self.spawn(Species.ITEM, spot)
        entity["item"], entity["amount"] = ITEM_NAMES.index(stack.item), stack.amount
        entity["timer"], entity["pickup_wait"] = ITEM_LIFE, 8
        if thrown_at is not None:
            entity["yaw"], entity["speed"], entity["pickup_wait"] = math.radians(thrown_at), 0.4, 40

    def step(self, body: Body, inventory: Inventory) -> None:
        self.steps += 1
        if self.steps % FLOW_EVERY == 0:
            self.water.flow()
        for furnace in self.furnaces.values():
            furnace.step()
        if not len(self.entities):
            return
        tempted = _TEMPTED.get(inventory.held.item, 0)
        costs = self._costs_to(body) if tempted else _NO_COSTS
        row = entities.update(self.entities, self.grid.blocks, body[:3], tempted, costs)
        if row >= 0:
            item = self.entities[row]
            item["amount"] = inventory.add(
                Stack(ITEM_NAMES[item["item"]], int(item["amount"]))
            ).amount
            if not item["amount"]:
                item["species"] = Species.NONE

    def _costs_to(self, body: Body) -> np.ndarray:
        at, costs = self._lure
        if at is None or (at != body.feet and standable(self.grid.blocks, *body.feet)):
            costs = costs_to(self.grid.blocks, np.array([body.feet]), _LURE_COST)
            self._lure = (body.feet, costs)
        return costs

    def _free_row(self) -> np.void:
        """When the table is full, the item that has lain longest makes room."""
        species = self._rows["species"]
        expiry = np.where(species == Species.ITEM, self._rows["timer"], ITEM_LIFE + 1)
        row = int(np.where(species == Species.NONE, -1, expiry).argmin())
        self._rows[row] = 0
        self.entities = self._rows[: max(len(self.entities), row + 1)]
        entity: np.void = self._rows[row]
        return entity
