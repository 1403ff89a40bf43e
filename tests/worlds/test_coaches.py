from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.worlds.scenes import meadow
from worlds.actions import BIT, Action
from worlds.coaches.coach import Manner
from worlds.reckoning import TICK, Reckoning
from worlds.tasks import TASKS
from worlds.teachers.players import COACHES, play_script, script_for
from worlds.voxel.game import Game
from worlds.voxel.items import Stack


@pytest.mark.parametrize("task", [task for task in COACHES if "Diamond" not in task])
def test_a_coach_does_its_task_and_changes_option_only_on_ticks(task):
    games = [Game(TASKS[task], seed) for seed in (2, 4, 7)]
    plays = [play_script(game, script_for("coach", game)) for game in games]
    assert sum(each.verdict.success for each in plays) >= 2
    spans = [span for each in plays for span in each.options]
    assert all(span.start % TICK == 0 and span.option in COACHES[task].OPTIONS for span in spans)


@pytest.mark.parametrize("task", COACHES)
def test_a_coach_has_advice_in_any_option_wherever_a_learner_has_got_to(task):
    game, rng = Game(TASKS[task], 5), np.random.default_rng(0)
    coach, bungler = script_for("coach", game), script_for("random", game)
    for step in range(600):
        coach.watch()
        if step % 12 == 0:
            coach.begin(rng.choice(coach.OPTIONS[:-1]), Manner())
        assert coach.advise_option()[0] in coach.OPTIONS
        advice = coach.advise_action()
        assert max(abs(advice.pitch), abs(advice.yaw)) <= 10
        action = bungler.act()
        coach.reckoning.note(action)
        game.world.step(action)


KEYS = st.sets(st.sampled_from(["forward", "back", "left", "right", "sprint", "sneak"]))
MOVES = st.tuples(KEYS, st.integers(-10, 10), st.integers(-10, 10))


@given(st.lists(MOVES, min_size=1, max_size=6))
def test_reckoning_follows_a_walk_on_level_ground(moves):
    world, reckoning = meadow(), Reckoning()
    for _ in range(2):  # for the feet to settle
        world.step(Action())
    start = world.body
    for keys, pitch, yaw in moves:
        for _ in range(8):
            action = Action(sum(BIT[key] for key in keys), pitch, yaw)
            world.step(action)
            reckoning.note(action)
    body = world.body
    assert (reckoning.pitch, reckoning.yaw % 360) == (body.pitch, body.yaw)
    assert abs(reckoning.place - complex(body.z - start.z, start.x - body.x)) < 0.1


def test_the_mouse_moves_the_cursor_and_not_the_eyes_while_the_inventory_is_open():
    reckoning = Reckoning()
    for action in (Action(BIT["inventory"]), Action(BIT["hotbar.3"], 2, 5)):
        reckoning.note(action)
    assert (reckoning.cursor, reckoning.pitch, reckoning.slot) == (5 + 2j, 0, 0)
    for action in (Action(BIT["inventory"]), Action(BIT["hotbar.3"], 2, 5)):
        reckoning.note(action)
    assert (reckoning.cursor, reckoning.pitch, reckoning.slot) == (None, 2, 2)


def test_a_menu_that_a_click_opened_is_reckoned_with_once_it_is_seen():
    reckoning = Reckoning()
    reckoning.see_menu(True)
    for action in [Action(0, 10, -10)] * 6 + [Action(BIT["use"])] * 2:
        reckoning.note(action)
    assert (reckoning.cursor, reckoning.pitch, reckoning.uses) == (-48 + 27j, 0, 1)
    reckoning.note(Action(BIT["inventory"]))
    assert reckoning.cursor is None


def stocked(task, **amounts):
    world = meadow()
    for item, amount in amounts.items():
        world.inventory.add(Stack(item, amount))
    return Game(replace(TASKS[task], max_steps=1_500), 1, world)


@pytest.mark.parametrize(
    ("stock", "made"),
    [
        ({"oak_log": 7, "spruce_log": 3}, "wooden_pickaxe"),
        (
            {"poppy": 1, "dirt": 3, "birch_planks": 14, "cobblestone": 8, "iron_ore": 3},
            "iron_pickaxe",
        ),
        ({"oak_planks": 6, "diamond": 1}, "diamond_shovel"),
    ],
)
def test_the_inventory_alone_tells_the_coach_what_to_make(stock, made):
    game = stocked("ObtainDiamondShovel", **stock)
    coach = script_for("coach", game)
    while not game.ending and game.world.inventory.held.item != made:
        game.step(coach.act())
    assert game.world.inventory.held.item == made


@pytest.mark.parametrize("seed", range(4))
def test_the_coach_recovers_from_stray_clicks_in_a_menu(seed):
    game, rng = stocked("ObtainIronIngot", oak_log=12), np.random.default_rng(seed)
    coach = script_for("coach", game)
    while not game.ending and "wooden_pickaxe" not in game.ledger.reached:
        action = coach.act()
        if game.world.screen and game.steps < 200 and rng.random() < 0.15:
            action = Action(BIT["use"], *rng.uniform(-5, 5, 2))
        game.step(action)
    assert "wooden_pickaxe" in game.ledger.reached


def pours(seed, *, high, fussy):
    game = Game(TASKS["MakeWaterfall"], seed)
    coach = script_for("coach", game)
    coach._pour, coach._fussy = "pour_high" if high else "pour_low", fussy
    played = play_script(game, coach)
    return played.verdict.measures["drop"], [span.option for span in played.options]


def test_the_high_pour_makes_tall_falls_that_the_low_one_does_not():
    tall = (seed for seed in range(1, 20) if pours(seed, high=True, fussy=False)[0] == 5)
    assert all(pours(seed, high=False, fussy=False)[0] < 5 for seed in (next(tall), next(tall)))


def test_a_fussy_coach_takes_a_short_fall_back_and_makes_another():
    short = next(seed for seed in range(1, 20) if pours(seed, high=False, fussy=False)[0] == 3)
    drop, options = pours(short, high=False, fussy=True)
    assert options[options.index("take_back") + 1] == "seek_cliff" and drop >= 3
