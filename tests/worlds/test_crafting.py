from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.worlds.scenes import X, Y, Z, game_in, hold, meadow, tap
from worlds.actions import Action, Key
from worlds.voxel.blocks import Block
from worlds.voxel.furnace import FUEL, INPUT, OUTPUT, Furnace
from worlds.voxel.inventory import Inventory
from worlds.voxel.items import ITEMS, Stack
from worlds.voxel.recipes import CRAFTING, made_from
from worlds.voxel.screens import CELL, PIXELS_PER_DEGREE, CraftingScreen

LEFT, RIGHT, SHIFT = Key.ATTACK, Key.USE, Key.ATTACK | Key.SNEAK


def reach_for(screen, button, keys):
    x, y = screen.cursor
    yaw, pitch = button.left + CELL / 2 - x, button.top + CELL / 2 - y
    return Action(int(keys), pitch / PIXELS_PER_DEGREE, yaw / PIXELS_PER_DEGREE)


def click(screen, button, keys=LEFT):
    screen.act(reach_for(screen, button, keys), int(keys))


def click_in(player, button, keys=LEFT):
    player.step(reach_for(getattr(player, "world", player).screen, button, keys))
    hold(player, 0)


def test_planks_are_crafted_by_hand_with_the_cursor_and_paid_for_once():
    game = game_in("ObtainDiamondShovel", meadow(oak_log=2))
    tap(game, Key.INVENTORY)
    screen, yaw = game.world.screen, game.world.body.yaw
    click_in(game, screen.storage[0])
    click_in(game, screen.work[3], RIGHT)
    click_in(game, screen.storage[0])
    assert screen.result.stack == Stack("oak_planks", 4)
    game.step(reach_for(screen, screen.result, SHIFT))
    assert game.reward == 2
    tap(game, Key.INVENTORY)
    assert game.world.inventory.counts() == {"oak_log": 1, "oak_planks": 4}
    assert game.reward == 0 and game.world.screen is None and game.world.body.yaw == yaw


@pytest.mark.parametrize("recipe", CRAFTING, ids=lambda recipe: recipe.result.item)
def test_the_book_makes_each_recipe_from_exactly_its_ingredients(recipe):
    needs = Counter(ingredient[-1] for row in recipe.rows for ingredient in row if ingredient)
    inventory = Inventory(Stack(item, 2 * amount) for item, amount in needs.items())
    screen = CraftingScreen(inventory, 3)
    for _ in range(3):  # the third finds nothing left
        click(screen, next(page for page in screen.book if page.recipe is recipe))
    click(screen, screen.result, SHIFT)
    screen.close()
    assert inventory.counts() == {recipe.result.item: 2 * recipe.result.amount}


def test_a_shape_counts_anywhere_in_the_grid_and_mirrored_but_not_upside_down():
    def made(art):
        items = {"c": Stack("cobblestone", 1), "s": Stack("stick", 1), ".": Stack()}
        return made_from([items[letter] for letter in art.replace(" ", "")], 3, CRAFTING).item

    assert made("cc. cs. .s.") == made(".cc .sc .s.") == made(".cc .cs ..s") == "stone_axe"
    assert made(".s. .s. ccc") == made("ccc .s. .ss") == ""


def test_tools_need_a_table():
    book = {page.recipe.result.item for page in CraftingScreen(Inventory(), 2).book}
    assert "crafting_table" in book and "wooden_pickaxe" not in book


WOOD = {"oak_log": 8, "oak_planks": 2, "stick": 1, "crafting_table": 8, "oak_fence": 10 / 3}
WOOD |= {"wooden_pickaxe": 8, "wooden_axe": 8, "wooden_shovel": 4, "oak_fence_gate": 8}
BUTTONS = [LEFT, LEFT, RIGHT, SHIFT, Key.DROP, Key.HOTBAR_1, Key.HOTBAR_1 << 4]


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 30), st.sampled_from(BUTTONS)), min_size=20, max_size=80),
    st.booleans(),
)
def test_no_clicking_makes_or_loses_any_wood(clicks, crowded):
    stacks = [Stack("oak_log", 20), Stack("oak_planks", 63), Stack("stick", 9)]
    inventory = Inventory(stacks + [Stack("wooden_axe", 1)] * 33 * crowded)
    screen = CraftingScreen(inventory, 3)
    pages = [page for page in screen.book if page.recipe.result.item in WOOD]
    buttons = [*screen.storage[:5], *screen.work, *pages, *[screen.result] * 9]

    def wood():
        return sum(WOOD[item] * n for item, n in inventory.slots + screen.thrown if n)

    before = wood()
    for button, keys in clicks:
        click(screen, buttons[button], keys)
        assert all(0 < n <= ITEMS[item].most for item, n in (s.stack for s in screen.slots) if item)
    screen.close()
    assert wood() == pytest.approx(before)


@pytest.mark.parametrize(
    ("fuel", "ingots"), [(Stack("coal", 1), 8), (Stack("oak_planks", 2), 3), (Stack("dirt", 9), 0)]
)
def test_fuel_smelts_as_many_as_in_minecraft(fuel, ingots):
    furnace = Furnace()
    furnace.slots[INPUT], furnace.slots[FUEL] = Stack("iron_ore", 10), fuel
    for _ in range(2_500):
        furnace.step()
    assert (furnace.slots[OUTPUT].amount, furnace.slots[INPUT].amount) == (ingots, 10 - ingots)


def test_a_furnace_works_unwatched_and_spills_when_it_is_broken():
    world = meadow(stone_pickaxe=1, iron_ore=2, coal=1)
    world.landscape.change((X, Y + 1, Z + 1), Block.FURNACE)
    tap(world, Key.USE)
    for slot in (1, 2):
        click_in(world, world.screen.storage[slot], SHIFT)
    tap(world, Key.INVENTORY)
    hold(world, 0, 200)
    hold(world, Key.ATTACK, 60)
    expected = {"stone_pickaxe": 1, "iron_ingot": 1, "iron_ore": 1, "furnace": 1}
    assert world.inventory.counts() == expected
