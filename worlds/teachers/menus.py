"""Working the screens with the cursor: fetching an item to the hand, crafting and smelting."""

import math
from collections.abc import Iterator

from worlds.actions import Action, Key
from worlds.teachers.pilot import Pilot
from worlds.teachers.steering import mouse
from worlds.voxel.inventory import HOTBAR
from worlds.voxel.recipes import Recipe
from worlds.voxel.screens import CELL, PIXELS_PER_DEGREE, Page, Screen, Slot


def point_at(pilot: Pilot, screen: Screen, button: Slot | Page) -> Iterator[Action]:
    target = (button.left + CELL / 2, button.top + CELL / 2)
    while math.dist(screen.cursor, target) > CELL / 2.5:
        yaw, pitch = (
            (to - at) / PIXELS_PER_DEGREE for to, at in zip(target, screen.cursor, strict=True)
        )
        yield Action(0, mouse(pitch, pilot.deftness), mouse(yaw, pilot.deftness))


def click(
    pilot: Pilot, screen: Screen, button: Slot | Page, shift: bool = False
) -> Iterator[Action]:
    yield from point_at(pilot, screen, button)
    yield from pilot.tap(Key.ATTACK | Key.SNEAK * shift)
    yield from pilot.wait(2)


def toggle_screen(pilot: Pilot) -> Iterator[Action]:
    yield from pilot.tap(Key.INVENTORY)
    yield from pilot.wait(2)


def slot_with(screen: Screen, item: str) -> Slot:
    return next(slot for slot in screen.storage if slot.stack.item == item)


def hold(pilot: Pilot, item: str, spare: int = HOTBAR - 1) -> Iterator[Action]:
    """Take an item in hand, first moving it to the hotbar's `spare` slot if it is stowed."""
    inventory = pilot.world.inventory
    place = [stack.item for stack in inventory.slots].index(item)
    if place >= HOTBAR:
        yield from toggle_screen(pilot)
        screen = pilot.world.screen
        assert screen is not None
        yield from point_at(pilot, screen, slot_with(screen, item))
        yield from pilot.tap(Key.HOTBAR_1 << spare)
        yield from toggle_screen(pilot)
        place = spare
    if inventory.selected != place:
        yield Action(Key.HOTBAR_1 << place)


def choose_recipe(pilot: Pilot, screen: Screen, recipe: Recipe, times: int) -> Iterator[Action]:
    page = next(page for page in screen.book if page.recipe is recipe)
    for _ in range(times):
        yield from click(pilot, screen, page)
