"""The inventory, crafting-table and furnace screens, worked by the cursor as in Minecraft.

Positions are pixels on the 640x360 frame. `attack` is the left button and `use` the right one.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from worlds.actions import Action, Key, hotbar_slot
from worlds.tasks import VIDEO_SIZE
from worlds.voxel.furnace import FUEL, INPUT, OUTPUT, Furnace
from worlds.voxel.inventory import HOTBAR, SLOTS, Inventory, poured
from worlds.voxel.items import ITEMS, Stack
from worlds.voxel.recipes import BURN_STEPS, CRAFTING, SMELTING, Recipe, made_from

PIXELS_PER_DEGREE = 2400 / 360
CELL = 26
BOOK_PANEL = (116, 56, 266, 304)  # left, top, right, bottom
MAIN_PANEL = (270, 56, 524, 304)
_BOOK_COLUMNS = 5


class Slot(NamedTuple):
    left: int
    top: int
    store: list[Stack]
    place: int  # in the store

    @property
    def stack(self) -> Stack:
        return self.store[self.place]


class Page(NamedTuple):
    """A recipe's button in the book."""

    left: int
    top: int
    recipe: Recipe


class Screen:
    """What all three have: the inventory, a recipe book, places for ingredients and a result."""

    title: str
    side: int  # of the square that a recipe is laid out in
    work: list[Slot]
    result: Slot

    def __init__(self, inventory: Inventory, recipes: Sequence[Recipe]) -> None:
        self.inventory = inventory
        self.cursor = (VIDEO_SIZE[0] / 2, VIDEO_SIZE[1] / 2)
        self.carried = Stack()
        self.thrown: list[Stack] = []  # for the world to take away
        self.storage = [
            Slot(280 + CELL * column, 160 + CELL * row if row else 270, inventory.slots, place)
            for place in range(SLOTS)
            for row, column in [divmod(place, HOTBAR)]
        ]
        self.book = tuple(
            Page(126 + CELL * (n % _BOOK_COLUMNS), 84 + CELL * (n // _BOOK_COLUMNS), recipe)
            for n, recipe in enumerate(recipe for recipe in recipes if recipe.side <= self.side)
        )

    @cached_property
    def slots(self) -> list[Slot]:
        return [*self.storage, *self.work, self.result]

    def hovered(self) -> Slot | Page | None:
        x, y = self.cursor
        for button in self.book if x < BOOK_PANEL[2] else self.slots:
            if 0 <= y - button.top < CELL and 0 <= x - button.left < CELL:
                return button
        return None

    def act(self, action: Action, pressed: int) -> None:
        """`pressed` has the keys that went down in this step."""
        x, y = self.cursor
        self.cursor = (
            min(max(x + action.yaw * PIXELS_PER_DEGREE, 0), VIDEO_SIZE[0] - 1),
            min(max(y + action.pitch * PIXELS_PER_DEGREE, 0), VIDEO_SIZE[1] - 1),
        )
        target = self.hovered() if pressed else None
        clicked, shifted = pressed & (Key.ATTACK | Key.USE), bool(action.keys & Key.SNEAK)
        if isinstance(target, Page) and clicked:
            self._lay_out(target.recipe)
        elif target is self.result and clicked:
            self._take_result(shifted)
        elif isinstance(target, Slot) and target is not self.result:
            self._work_slot(target, pressed, shifted)
        elif clicked and self.carried.amount and self._beside_panels():
            self.thrown.append(self.carried)
            self.carried = Stack()
        if pressed:
            self._refresh()

    def close(self) -> None:
        self._put_away(self.carried)
        self.carried = Stack()

    def gauges(self) -> tuple[float, bool]:
        """How far the arrow is filled, and whether a fire burns."""
        return 0.0, False

    def _refresh(self) -> None:
        """Bring the result up to date."""

    def _result_taken(self) -> None:
        self.result.store[self.result.place] = Stack()

    def _shift_into_work(self, stack: Stack) -> Stack:
        """Move what belongs in the work slots there, and give back the rest."""
        return stack

    def _beside_panels(self) -> bool:
        x, y = self.cursor
        return not (BOOK_PANEL[0] <= x < MAIN_PANEL[2] and MAIN_PANEL[1] <= y < MAIN_PANEL[3])

    def _work_slot(self, slot: Slot, pressed: int, shifted: bool) -> None:
        stack, carried, hotbar = slot.stack, self.carried, hotbar_slot(pressed)
        if pressed & (Key.ATTACK | Key.USE):
            right = not pressed & Key.ATTACK
            if shifted:
                stack = self._shift(slot)
            elif not carried.amount:
                self.carried, stack = poured(stack, carried, -(-stack.amount // (1 + right)))
            elif stack.item in (carried.item, ""):
                stack, self.carried = poured(carried, stack, 1 if right else carried.amount)
            else:
                stack, self.carried = carried, stack
        elif hotbar is not None:
            stack, self.inventory.slots[hotbar] = self.inventory.slots[hotbar], stack
        elif pressed & Key.DROP and stack.amount:
            self.thrown.append(Stack(stack.item, 1))
            stack = stack.changed_by(-1)
        slot.store[slot.place] = stack

    def _shift(self, slot: Slot) -> Stack:
        """Send a stack to the screen's other part, and give back what stays."""
        if slot.store is not self.inventory.slots:
            return self.inventory.add(slot.stack)
        if (left := self._shift_into_work(slot.stack)) != slot.stack:
            return left
        return self.inventory.add(
            left, range(HOTBAR, SLOTS) if slot.place < HOTBAR else range(HOTBAR)
        )

    def _take_result(self, shifted: bool) -> None:
        item = self.result.stack.item
        while shifted and item and self.result.stack.item == item:
            if self.inventory.room_for(item) < self.result.stack.amount:
                return
            self.inventory.add(self.result.stack)
            self._result_taken()
            self._refresh()
        carried, left = poured(self.result.stack, self.carried, self.result.stack.amount)
        if item and not shifted and not left.amount:
            self.carried = carried
            self._result_taken()

    def _lay_out(self, recipe: Recipe) -> None:
        """Add one set of the ingredients, first clearing away those of any other recipe."""
        cells = self.work[: self.side**2]
        if made_from([slot.stack for slot in cells], self.side, [recipe]) != recipe.result:
            self._clear(cells)
        laid = {n: slot.stack for n, slot in enumerate(cells) if slot.stack.amount}
        stock = self.inventory.counts()
        layout = {n: stack.item for n, stack in laid.items()} or recipe.layout(self.side, stock)
        full = any(stack.amount == ITEMS[stack.item].most for stack in laid.values())
        if layout and not full and Counter(layout.values()) <= stock:
            for n, item in layout.items():
                self.inventory.take_one(item)
                cells[n].store[cells[n].place] = Stack(item, cells[n].stack.amount + 1)

    def _clear(self, slots: list[Slot]) -> None:
        for slot in slots:
            self._put_away(slot.stack)
            slot.store[slot.place] = Stack()

    def _put_away(self, stack: Stack) -> None:
        if (left := self.inventory.add(stack)).amount:
            self.thrown.append(left)


class CraftingScreen(Screen):
    """The inventory's own two-by-two grid, or a table's three-by-three."""

    def __init__(self, inventory: Inventory, side: int) -> None:
        self.title, self.side = "Inventory" if side == 2 else "Crafting table", side
        super().__init__(inventory, CRAFTING)
        self._grid = [Stack()] * side**2
        left, top = 397 - CELL * side, 126 - CELL * side // 2
        self.work = [
            Slot(left + CELL * (n % side), top + CELL * (n // side), self._grid, n)
            for n in range(side**2)
        ]
        self.result = Slot(449, 113, [Stack()], 0)

    def close(self) -> None:
        super().close()
        self._clear(self.work)

    def _refresh(self) -> None:
        self.result.store[0] = made_from(self._grid, self.side, CRAFTING)

    def _result_taken(self) -> None:
        self._grid[:] = [stack.changed_by(-1) if stack.amount else stack for stack in self._grid]


class FurnaceScreen(Screen):
    def __init__(self, inventory: Inventory, furnace: Furnace) -> None:
        self.title, self.side, self.furnace = "Furnace", 1, furnace
        super().__init__(inventory, SMELTING)
        self.work = [Slot(371, 87, furnace.slots, INPUT), Slot(371, 139, furnace.slots, FUEL)]
        self.result = Slot(449, 113, furnace.slots, OUTPUT)

    def gauges(self) -> tuple[float, bool]:
        return self.furnace.progress, self.furnace.fire > 0

    def _shift_into_work(self, stack: Stack) -> Stack:
        smelts = made_from([stack], 1, SMELTING).amount
        if smelts or stack.item in BURN_STEPS:
            slots, place = self.furnace.slots, INPUT if smelts else FUEL
            slots[place], stack = poured(stack, slots[place], stack.amount)
        return stack
