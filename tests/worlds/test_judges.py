import pytest

from tests.worlds.scenes import (
    NEIGHBOUR,
    X,
    Y,
    Z,
    build,
    game_in,
    hold,
    look_at,
    meadow,
    put,
    tap,
    verdict_on_stopping,
)
from worlds.actions import Action, Key
from worlds.playthrough import Ending
from worlds.voxel.blocks import Block
from worlds.voxel.entities import Species
from worlds.voxel.items import Stack

COW, PIG, VILLAGER = Species.COW, Species.PIG, Species.VILLAGER


def cave(blocks):
    """A hill to the south, with a tunnel straight into it."""
    blocks[X - 9 : X + 7, Z + 3 : Z + 30, Y : Y + 6] = Block.STONE
    blocks[X - 1 : X + 2, Z + 3 : Z + 20, Y : Y + 3] = Block.CAVE_AIR


@pytest.mark.parametrize(("steps", "success"), [(0, False), (20, False), (60, True)])
def test_find_cave_needs_a_stop_well_inside(steps, success):
    game = game_in("FindCave", meadow(cave))
    hold(game, Key.FORWARD, steps)
    verdict = verdict_on_stopping(game)
    assert verdict.success == verdict.rubric["entered_cave"] == success
    assert (verdict.scores.sum() > 9) == success


def test_find_cave_fails_one_who_walks_out_again_or_never_stops():
    left, stayed = game_in("FindCave", meadow(cave)), game_in("FindCave", meadow(cave))
    hold(left, Key.FORWARD, 60)
    hold(left, Key.BACK, 60)
    hold(stayed, Key.FORWARD, 3_600)
    for verdict in (verdict_on_stopping(left), stayed.playthrough([]).verdict):
        assert verdict.rubric["entered_cave"] and not verdict.success


def test_find_cave_fails_one_who_digs_down_to_it():
    def hollow(blocks):
        blocks[X - 2 : X + 3, Z - 2 : Z + 15, Y - 7 : Y - 4] = Block.CAVE_AIR

    game = game_in("FindCave", meadow(hollow, diamond_pickaxe=1))
    game.step(Action(0, 90, 0))
    while game.world.body.y > Y - 5:
        hold(game, Key.ATTACK)
    hold(game, Key.FORWARD, 60)
    assert game.world.eye_block == Block.CAVE_AIR and game.world.eye_light < 8
    assert not verdict_on_stopping(game).success


def waterfall(drop):
    def cliff(blocks):
        blocks[X - 5 : X + 5, Z + 8 : Z + 14, Y : Y + drop] = Block.STONE

    game = game_in("MakeWaterfall", meadow(cliff))
    build(game, {(0, drop, 8): Block.WATER})
    hold(game, 0, 100)
    look_at(game, (X + 0.5, Y + drop / 2, Z + 7.5))
    return game


def test_a_taller_waterfall_in_view_scores_more_and_a_trickle_fails():
    trickle, low, tall = (verdict_on_stopping(waterfall(drop)) for drop in (2, 4, 8))
    assert not trickle.success and not trickle.rubric["made_waterfall"]
    assert low.success and tall.success and tall.measures["drop"] == 8
    assert 0 == trickle.scores.sum() < low.scores.sum() < tall.scores.sum() <= 10


@pytest.mark.parametrize("fault", ["turned away", "walled off", "too near", "taken back"])
def test_a_waterfall_must_be_there_and_in_view_at_the_end(fault):
    game = waterfall(6)
    if fault == "turned away":
        game.step(Action(0, 0, 90))
    elif fault == "walled off":
        build(game, {(0, up, 1): Block.COBBLESTONE for up in range(4)})
    elif fault == "too near":
        put(game.world, (X + 0.5, Y, Z + 6.5))
    else:
        build(game, {(0, 6, 8): Block.AIR})
    verdict = verdict_on_stopping(game)
    assert not verdict.success and not verdict.rubric["facing_waterfall"]
    assert verdict.rubric["made_waterfall"] == (fault != "taken back")


def ring(at=0):
    cells = {(at + dx, 0, dz): Block.OAK_FENCE for dx in range(-2, 3) for dz in range(2, 7)}
    cells = {
        cell: block for cell, block in cells.items() if abs(cell[0] - at) == 2 or cell[2] in (2, 6)
    }
    return cells | {(at, 0, 2): Block.GATE_X}


TWO_COWS = [(COW, 3, 4), (COW, 4, 5)]
PEN = ring(at=3)
GOOD_PEN = dict.fromkeys(
    ("closed_pen", "two_animals", "one_kind", "working_gate", "beside_house"), True
)
NO_PEN = dict.fromkeys(GOOD_PEN, False)


@pytest.mark.parametrize(
    ("cells", "creatures", "answers", "success"),
    [
        (PEN, TWO_COWS, {}, True),
        (PEN, [*TWO_COWS, (PIG, 2, 3)], {"one_kind": False}, True),
        (ring(at=-20), [(COW, -20, 4), (COW, -21, 5)], {"beside_house": False}, True),
        (PEN, [(COW, 3, 4), (COW, 3, 8)], {"two_animals": False}, False),
        (PEN, [(COW, 3, 4), (PIG, 4, 5)], {"two_animals": False, "one_kind": False}, False),
        (
            PEN,
            [(VILLAGER, 3, 4), (VILLAGER, 4, 5)],
            {"two_animals": False, "one_kind": False},
            False,
        ),
        (PEN | {(3, 0, 2): Block.OAK_FENCE}, TWO_COWS, {"working_gate": False}, False),
        (
            PEN | {(3, 0, 2): Block.OAK_FENCE, (1, 0, 2): Block.GATE_X},
            TWO_COWS,
            {"working_gate": False},
            False,
        ),
        (PEN | {(3, 0, 2): Block.OPEN_GATE_X}, TWO_COWS, NO_PEN, False),
        (PEN | {(5, 0, 4): Block.AIR}, TWO_COWS, NO_PEN, False),
        (PEN | {(5, 0, 4): Block.DIRT}, TWO_COWS, NO_PEN, False),
        (PEN | {(2, 0, 5): Block.DIRT}, TWO_COWS, NO_PEN, False),
        ({}, TWO_COWS, NO_PEN, False),
    ],
    ids=[
        "good",
        "mixed",
        "far",
        "one in",
        "one each",
        "villagers",
        "no gate",
        "corner gate",
        "open",
        "gap",
        "low wall",
        "step inside",
        "nothing",
    ],
)
def test_the_pen_is_judged_by_the_rubric(cells, creatures, answers, success):
    game = game_in("CreateVillageAnimalPen", meadow(creatures=creatures))
    build(game, cells)
    verdict = verdict_on_stopping(game)
    assert verdict.rubric == {"harmed_village": False} | GOOD_PEN | answers
    assert verdict.success == success


def hut(wall=Block.COBBLESTONE, eaves=0):
    cells = {
        (dx, up, dz): wall
        for dx in range(-2, 3)
        for dz in range(3, 8)
        for up in range(3)
        if (abs(dx) == 2 or dz in (3, 7)) and not (dx == 0 and dz == 3 and up < 2)
    }
    across, along = range(-2 - eaves, 3 + eaves), range(3 - eaves, 8 + eaves)
    return cells | {(dx, 3, dz): Block.OAK_LOG for dx in across for dz in along}


def without(cells, unwanted):
    return {cell: block for cell, block in cells.items() if not unwanted(*cell)}


HOUSES = {
    "plain": (hut(), True),
    "with eaves": (hut(eaves=1), True),
    "with a window": (hut() | {(2, 1, 5): Block.GLASS_PANE}, True),
    "no roof": (without(hut(), lambda x, y, z: y == 3), False),
    "half a roof": (without(hut(), lambda x, y, z: y == 3 and z > 4), False),
    "no doorway": (hut() | {(0, 0, 3): Block.DIRT, (0, 1, 3): Block.DIRT}, False),
    "a wall missing": (without(hut(), lambda x, y, z: z == 7 and y < 3), False),
    "a roof on posts": (
        without(hut(), lambda x, y, z: y < 3 and (abs(x) < 2 or z in (4, 5, 6))),
        False,
    ),
    "nothing": ({}, False),
}


def house_verdict(cells, **scene):
    game = game_in("BuildVillageHouse", meadow(**scene))
    build(game, cells)
    return verdict_on_stopping(game)


@pytest.mark.parametrize("name", HOUSES)
def test_a_house_has_walls_a_doorway_and_a_roof(name):
    cells, success = HOUSES[name]
    assert house_verdict(cells).success == success


def test_a_house_in_the_villages_style_with_no_litter_scores_more():
    litter = {(-9, 0, dz): Block.DIRT for dz in range(8)}
    fitting, littered, foreign = (
        house_verdict(cells).scores.sum() for cells in (hut(), hut() | litter, hut(Block.SANDSTONE))
    )
    assert fitting > littered and fitting > foreign


@pytest.mark.parametrize("harm", ["none", "block", "villager"])
def test_harm_to_the_village_fails_a_house(harm):
    game = game_in("BuildVillageHouse", meadow(creatures=[(VILLAGER, 0, 2)], stone_pickaxe=1))
    if harm == "villager":
        tap(game, Key.ATTACK)
    build(game, hut() | {(-1, 0, 0): Block.DIRT})
    build(game, {(-1, 0, 0): Block.AIR})  # its own block is not the village's
    if harm == "block":
        put(game.world, (NEIGHBOUR[0] - 1.5, Y, Z + 0.5))
        look_at(game, (NEIGHBOUR[0] + 0.5, Y + 0.5, Z + 0.5))
        hold(game, Key.ATTACK, 16)
    verdict = verdict_on_stopping(game)
    assert verdict.rubric["harmed_village"] == (harm != "none") == (not verdict.success)


def test_treechop_pays_each_log_once_and_ends_at_sixty_four():
    game, rewards = game_in("Treechop", meadow()), []
    for logs in (10, 4, 10, 63, 64):
        game.world.inventory.held = Stack("birch_log", logs)
        assert game.ending is None
        hold(game, 0)
        rewards.append(game.reward)
    play = game.playthrough([])
    assert rewards == [10, 0, 0, 53, 1] and play.ending == Ending.GOAL
    assert play.verdict.success and play.milestones == {"log": 0}


def test_a_rewarded_task_short_of_its_goal_fails_with_a_trace_of_what_came():
    game = game_in("ObtainIronIngot", meadow())
    hold(game, 0, 5)
    game.world.inventory.add(Stack("iron_ore", 3))
    put(game.world, (X + 0.5, Y + 40, Z + 0.5))
    while not game.ending:
        hold(game, 0)
    play = game.playthrough([])
    assert (play.ending, play.milestones) == (Ending.DEATH, {"iron_ore": 5})
    assert not play.verdict.success and play.verdict.measures["reward"] == 64
