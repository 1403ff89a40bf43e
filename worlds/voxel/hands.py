"""The hotbar, and breaking and placing the block under the crosshair."""

from typing import NamedTuple

from worlds.actions import Key
from worlds.voxel.blocks import BREAK_STEPS, DROP, NEVER, SHAPE, SOLID, Block, Shape
from worlds.voxel.body import Body
from worlds.voxel.grid import HEIGHT, Grid, Hit, block_and_light, cast_ray, set_block

SLOTS = 9
STACK = 64
REACH = 4.5
SWING_STEPS = 6
PLACE_PAUSE = 4  # steps between placings while `use` is held

Position = tuple[int, int, int]


class Stack(NamedTuple):
    item: int = Block.AIR
    amount: int = 0


class Hands:
    def __init__(self) -> None:
        self.hotbar = [Stack()] * SLOTS
        self.selected = 0
        self.target: Position | None = None  # the block being broken
        self.progress = 0.0  # of breaking it, 0..1
        self.broken: Position | None = None  # what the last step broke
        self.swing = 0  # steps left of the arm's swing
        self._steps_spent = 0
        self._pause = 0

    def act(self, grid: Grid, body: Body, keys: int) -> None:
        if slots := keys // Key.HOTBAR_1 % (1 << SLOTS):
            self.selected = slots.bit_length() - 1
        self._pause = max(self._pause - 1, 0)
        self.swing = self.swing - 1 if self.swing else SWING_STEPS - 1 if keys & Key.ATTACK else 0
        self.broken = None
        previous, self.target = self.target, None
        if not keys & (Key.ATTACK | Key.USE):
            return
        hit = cast_ray(grid.blocks, body.eye, body.gaze, REACH, True)
        if hit.found and keys & Key.ATTACK:
            self._steps_spent = self._steps_spent + 1 if hit.block == previous else 1
            self._strike(grid, hit.block)
        elif hit.found and not self._pause:
            self._place(grid, body, hit)

    def _strike(self, grid: Grid, position: Position) -> None:
        block = _block_at(grid, position)
        if BREAK_STEPS[block] == NEVER:
            return
        self.progress = self._steps_spent / int(BREAK_STEPS[block])
        if self.progress < 1:
            self.target = position
            return
        x, y, z = self.broken = position
        if SHAPE[_block_at(grid, (x, y + 1, z))] == Shape.PLANT:
            set_block(grid, x, y + 1, z, Block.AIR)
        set_block(grid, x, y, z, Block.AIR)
        if DROP[block] != Block.AIR:
            self._collect(int(DROP[block]))

    def _collect(self, block: int) -> None:
        begun = [i for i, s in enumerate(self.hotbar) if s.item == block and s.amount < STACK]
        empty = [i for i, stack in enumerate(self.hotbar) if not stack.amount]
        for slot in (begun + empty)[:1]:
            self.hotbar[slot] = Stack(block, self.hotbar[slot].amount + 1)

    def _place(self, grid: Grid, body: Body, hit: Hit) -> None:
        block, amount = self.hotbar[self.selected]
        x, y, z = hit.before if SOLID[_block_at(grid, hit.block)] else hit.block
        if not amount or y >= HEIGHT - 1:
            return
        if SOLID[block]:
            fits = not body.overlaps(x, y, z)
        else:
            fits = _block_at(grid, (x, y - 1, z)) in (Block.GRASS_BLOCK, Block.DIRT)
        if fits:
            set_block(grid, x, y, z, block)
            self.hotbar[self.selected] = Stack(block, amount - 1) if amount > 1 else Stack()
            self._pause, self.swing = PLACE_PAUSE, SWING_STEPS - 1


def _block_at(grid: Grid, position: Position) -> int:
    x, y, z = position
    return block_and_light(grid, float(x), float(y), float(z))[0]
