"""What happened to the inventory and the menus at each step, in either world."""

from collections import Counter
from enum import IntFlag
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from worlds.voxel.world import VoxelWorld


class Event(IntFlag):
    """The state that a step's action left behind. An episode's events are uint8 [steps]."""

    GAINED = 1  # there is more of some item
    LOST = 2  # there is less of some item
    MENU = 4  # a menu is open


def inventory_change(before: Counter[str], after: Counter[str]) -> int:
    """GAINED, LOST, both or neither. Moving a stack to another slot is neither."""
    return Event.GAINED * bool(after - before) | Event.LOST * bool(before - after)


class EventWatcher:
    """Make it before the world's first step, and call `step` after each."""

    def __init__(self, world: "VoxelWorld") -> None:
        self._world = world
        self._slots = world.inventory.slots.copy()
        self._counts = world.inventory.counts()

    def step(self) -> int:
        """The flags of the step just played."""
        inventory = self._world.inventory
        flags = Event.MENU.value if self._world.screen else 0
        if inventory.slots != self._slots:
            before, self._counts = self._counts, inventory.counts()
            self._slots = inventory.slots.copy()
            flags |= inventory_change(before, self._counts)
        return flags
