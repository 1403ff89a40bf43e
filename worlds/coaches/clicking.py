"""Working a menu as a few plain options. Each takes the cursor to one fixed place and clicks.

Whatever is made goes to one slot of the hotbar, so nothing has to be looked for in the inventory.
Clicks fall on ticks, which lets the button up in between.
"""

from worlds.actions import Action, Key
from worlds.coaches.coach import Coach
from worlds.reckoning import TICK
from worlds.teachers.steering import mouse
from worlds.voxel.inventory import HOTBAR, Inventory
from worlds.voxel.screens import CELL, PIXELS_PER_DEGREE, CraftingScreen, Page, Screen, Slot

HAND = HOTBAR - 1  # the slot
PICKS = {
    f"pick_{item}": item
    for item in (
        *("oak_planks", "birch_planks", "spruce_planks", "stick", "crafting_table"),
        *("wooden_pickaxe", "stone_pickaxe", "furnace", "iron_pickaxe", "diamond_shovel"),
    )
}
_TABLE = CraftingScreen(Inventory(), 3)  # every screen has these parts in the same places
_PAGES = {page.recipe.result.item: page for page in _TABLE.book}
_FUEL = Slot(371, 139, [], 0)
_PLACES: dict[str, Slot | Page] = {
    **{option: _PAGES[item] for option, item in PICKS.items()},
    **dict.fromkeys(("take_all", "take_one", "take_ingots"), _TABLE.result),
    "put_in_hand": _TABLE.storage[HAND],
    "load_ore": _TABLE.book[0],
    "load_fuel": _TABLE.storage[0],
    "take_fuel_back": _FUEL,
}
CLICKS = tuple(_PLACES)
_SHIFTED = ("take_all", "take_ingots", "load_fuel", "take_fuel_back")
_STILL, _INSIDE = 0.7, 1.5  # degrees from the middle of a button, whose edge is at 1.95
_DRIFT = 0.62  # degrees a step, at which each slot that is passed gets a click
_STOKED = 4  # the slot of the hotbar at which the search for fuel ends


def on_tick(coach: Coach, keys: int) -> int:
    return 0 if coach.reckoning.steps % TICK else int(keys)


def click(coach: Coach, screen: Screen, again: bool) -> Action:
    """The running option's next action. It clicks once, unless it is to click `again`."""
    across, down = _way(screen, coach.option)
    keys = Key.SNEAK * (coach.option in _SHIFTED)
    if coach.option == "load_fuel" and abs(down) < _INSIDE and across < _INSIDE:
        return Action(keys | on_tick(coach, Key.USE), _move(down), _DRIFT)
    if max(abs(across), abs(down)) < _INSIDE and (again or not coach.reckoning.uses):
        keys |= on_tick(coach, Key.USE)
    return Action(keys, _move(down), _move(across))


def is_there(screen: Screen, option: str) -> bool:
    return max(map(abs, _way(screen, option))) * PIXELS_PER_DEGREE < CELL / 2


def has_stoked(screen: Screen) -> bool:
    """Planks are among the first things carried, and a shift-click on anything else is harmless."""
    across, down = _way(screen, "load_fuel")
    return abs(down) < _INSIDE and -across * PIXELS_PER_DEGREE > CELL * (_STOKED - 1)


def _way(screen: Screen, option: str) -> tuple[float, float]:
    """Degrees right and down to the middle of the option's place."""
    (x, y), place = screen.cursor, _PLACES[option]
    across, down = place.left + CELL / 2 - x, place.top + CELL / 2 - y
    return across / PIXELS_PER_DEGREE, down / PIXELS_PER_DEGREE


def _move(degrees: float) -> float:
    return mouse(degrees, 0.6) if abs(degrees) > _STILL else 0.0
