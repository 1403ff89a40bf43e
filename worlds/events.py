"""What happened to the inventory and the menus at each step, in either world."""

from collections import Counter
from enum import IntFlag
from typing import TYPE_CHECKING

import numpy as np

from worlds.actions import Action

if TYPE_CHECKING:
    from worlds.voxel.world import VoxelWorld


class Event(IntFlag):
    """The state that a step's action left behind. An episode's events are uint8 [steps]."""

    GAINED = 1  # there is more of some item
    LOST = 2  # there is less of some item
    MENU = 4  # a menu is open


# Set on the steps of a recording that has no inventory, where GAINED and LOST are unknown.
UNCOUNTED = 128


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


def replayed_events(task: str, seed: int, actions: np.ndarray) -> np.ndarray:
    """The events [steps] of a voxel episode, which is played again without drawing it."""
    from worlds.voxel.scenarios import starting_world

    world = starting_world(task, seed)
    watcher, events = EventWatcher(world), np.empty(len(actions), np.uint8)
    for step, action in enumerate(actions.tolist()):
        world.step(Action(*action))
        events[step] = watcher.step()
    return events
