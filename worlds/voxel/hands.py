"""What the buttons do to the world: break, hit, put down, pour, open and throw."""

from typing import NamedTuple

from worlds.actions import Key, hotbar_slot
from worlds.voxel.blocks import (
    OBSTACLE,
    SHAPE,
    SOLID,
    STANDING_HEIGHT,
    SWUNG,
    TOUCHABLE,
    YIELDING,
    Block,
    Shape,
)
from worlds.voxel.body import Body
from worlds.voxel.entities import HURT_STEPS, Species, creature_along
from worlds.voxel.grid import HEIGHT, Hit, Position, cast_ray, on_map
from worlds.voxel.inventory import Inventory
from worlds.voxel.items import ITEMS, Stack, break_steps, drop_of
from worlds.voxel.landscape import Landscape
from worlds.voxel.screens import CraftingScreen, FurnaceScreen, Screen

REACH = 4.5
CREATURE_REACH = 3.0
SWING_STEPS = 6
USE_PAUSE = 4  # steps between uses while the button is held
_SCOOPED = TOUCHABLE.copy()
_SCOOPED[Block.WATER] = True


class Deed(NamedTuple):
    """A change that the player made, for the judges."""

    position: Position
    before: Block
    after: Block


class Hands:
    def __init__(self, landscape: Landscape, inventory: Inventory) -> None:
        self._landscape, self._inventory = landscape, inventory
        self.target: Position | None = None  # the block being broken
        self.progress = 0.0  # of breaking it, 0..1
        self.swing = 0  # steps left of the arm's swing
        self.deed: Deed | None = None  # in the last step
        self.struck = Species.NONE  # in the last step
        self._steps_spent = 0
        self._pause = 0

    def act(self, body: Body, keys: int, pressed: int) -> Screen | None:
        """`pressed` has the keys that went down in this step. Gives the screen that it opens."""
        inventory, previous = self._inventory, self.target
        self.deed, self.struck, self.target = None, Species.NONE, None
        self._pause = max(self._pause - 1, 0)
        self.swing = self.swing - 1 if self.swing else SWING_STEPS - 1 if keys & Key.ATTACK else 0
        if (slot := hotbar_slot(keys)) is not None:
            inventory.selected = slot
        if pressed & Key.INVENTORY:
            return CraftingScreen(inventory, side=2)
        if pressed & Key.DROP and inventory.held.amount:
            self.throw(Stack(inventory.held.item, 1), body)
            inventory.held = inventory.held.changed_by(-1)
        if keys & Key.ATTACK:
            self._attack(body, previous, bool(pressed & Key.ATTACK))
        elif keys & Key.USE and not self._pause:
            return self._use(body, bool(keys & Key.SNEAK))
        return None

    def throw(self, stack: Stack, body: Body) -> None:
        self._landscape.drop(stack, (body.x, body.y + 1.2, body.z), body.yaw)

    def _attack(self, body: Body, previous: Position | None, clicked: bool) -> None:
        landscape, held = self._landscape, self._inventory.held.item
        hit = cast_ray(landscape.grid.blocks, body.eye, body.gaze, REACH, TOUCHABLE)
        reach = min(hit.distance, CREATURE_REACH)
        if (row := creature_along(landscape.entities, body.eye, body.gaze, reach)) >= 0:
            creature = landscape.entities[row]
            if clicked and not creature["hurt"]:
                self.struck, creature["hurt"] = Species(creature["species"]), HURT_STEPS
                creature["health"] -= 1 + (ITEMS[held].tier if held else 0)
                if creature["health"] <= 0:
                    creature["species"] = Species.NONE
        elif hit.found:
            block = Block(landscape.block_at(hit.block))
            self._steps_spent = self._steps_spent + 1 if hit.block == previous else 1
            self.target, self.progress = hit.block, self._steps_spent / break_steps(block, held)
            if self.progress >= 1:
                self.target, (x, y, z) = None, hit.block
                self._change(hit.block, Block.AIR)
                if item := drop_of(block, held):
                    landscape.drop(Stack(item, 1), (x + 0.5, y + 0.3, z + 0.5))

    def _use(self, body: Body, sneaking: bool) -> Screen | None:
        landscape, inventory = self._landscape, self._inventory
        item = inventory.held.item
        stops = _SCOOPED if item == "bucket" else TOUCHABLE
        hit = cast_ray(landscape.grid.blocks, body.eye, body.gaze, REACH, stops)
        if not hit.found:
            return None
        block = Block(landscape.block_at(hit.block))
        if block == Block.CRAFTING_TABLE and not sneaking:
            return CraftingScreen(inventory, side=3)
        if block == Block.FURNACE and not sneaking:
            return FurnaceScreen(inventory, landscape.furnaces[on_map(hit.block)])
        if block in SWUNG and not sneaking:
            self._put(body, hit.block, SWUNG[block])
        elif block == Block.WATER:
            self._put(body, hit.block, Block.AIR)
            inventory.held = Stack("water_bucket", 1)
        elif item:
            self._put_down(body, hit, item)
        return None

    def _put_down(self, body: Body, hit: Hit, item: str) -> None:
        landscape, inventory = self._landscape, self._inventory
        x, y, z = spot = hit.block if YIELDING[landscape.block_at(hit.block)] else hit.before
        block = Block.WATER if item == "water_bucket" else ITEMS[item].block
        if block is None or y >= HEIGHT - 1 or not YIELDING[landscape.block_at(spot)]:
            return
        if SHAPE[block] == Shape.PLANT and not SOLID[landscape.block_at((x, y - 1, z))]:
            return
        if block == Block.GATE_X and abs(body.gaze[0]) > abs(body.gaze[2]):
            block = Block.GATE_Z
        if self._put(body, spot, block):
            inventory.held = (
                Stack("bucket", 1) if block == Block.WATER else inventory.held.changed_by(-1)
            )

    def _put(self, body: Body, spot: Position, block: Block) -> bool:
        height = float(STANDING_HEIGHT[block])
        if OBSTACLE[block] and (
            body.overlaps(*spot, height) or self._landscape.crowded(spot, height)
        ):
            return False
        self._change(spot, block)
        self._pause, self.swing = USE_PAUSE, SWING_STEPS - 1
        return True

    def _change(self, spot: Position, block: Block) -> None:
        self.deed = Deed(on_map(spot), Block(self._landscape.block_at(spot)), block)
        self._landscape.change(spot, block)
