from dataclasses import replace

import numpy as np
import pytest
import torch

from agent.goals import achieved_goals
from tests.training.hierarchy.toys import undecided_agent
from training.algorithms.rewarded.budget import MAX_WORLD_STEPS, Budget
from training.algorithms.rewarded.curve import LearningCurve, Outcome
from training.algorithms.rewarded.objective import until
from training.algorithms.rewarded.playground import Playground
from training.algorithms.rewarded.ruts import Boredom
from training.algorithms.rewarded.stretches import lambda_returns, step_dtype
from worlds.errors import UserError
from worlds.playthrough import Ending
from worlds.seeds import TRAINING_SEEDS
from worlds.tasks import TASKS
from worlds.teachers.players import play_script, script_for
from worlds.voxel.game import Game


def test_every_step_of_the_world_is_counted_and_each_is_learned_from_once(monkeypatch):
    games, step = {}, Game.step

    def watched(game, action):
        games.setdefault(game.seed, game)
        step(game, action)

    monkeypatch.setattr(Game, "step", watched)
    budget, brief = Budget(101), replace(TASKS["Treechop"], max_steps=42)
    playground, lots = Playground(undecided_agent(), brief, budget, 2, 0), []
    while budget.left:
        lots.append(playground.play(16))
    assert sum(game.steps for game in games.values()) == budget.spent == 101
    assert all(seed in TRAINING_SEEDS for seed in games)
    assert [each.steps for each in playground.curve.outcomes] == [42, 42]

    rows = np.concatenate(lots)
    stretches = np.split(rows, np.flatnonzero(~rows["acted"])[:-1] + 1)
    first = np.concatenate([stretch[:-1] for stretch in stretches[::2]])
    actions = next(iter(games.values())).playthrough([]).actions
    assert np.array_equal(first["action"], actions)
    assert np.allclose(first["achieved"][::4], achieved_goals(actions)[::4])


def test_a_return_stops_at_death_and_takes_the_value_where_play_goes_on():
    rows = np.zeros(5, step_dtype(1))
    rows["acted"], rows["alive"] = [1, 1, 0, 1, 0], [1, 1, 0, 1, 1]
    rewards, values = np.array([1.0, 2, 0, 3, 0]), torch.tensor([9.0, 4, 9, 9, 8])
    returns = lambda_returns(rows, rewards, values, 0.5, 0.5)[rows["acted"].copy()]
    assert returns.tolist() == [1 + (4 + 2) / 4, 2, 3 + 8 / 2]


def test_a_rut_is_a_long_time_with_no_new_view_or_item_but_not_the_wait_for_a_furnace():
    def stuck(view=0.0, logs=0, menu=False):
        boredom = Boredom()
        steps = [(np.full(4, view * step), {"log": logs * step // 50}) for step in range(250)]
        return sum(boredom.in_a_rut(*step, menu) for step in steps)

    assert (stuck(), stuck(view=0.01), stuck(logs=1), stuck(menu=True)) == (150, 0, 0, 0)


def test_a_task_that_is_cut_at_a_milestone_ends_there_in_success():
    game = Game(until(TASKS["Treechop"], "log:2"), 3)
    assert play_script(game, script_for("teacher", game)).ending == Ending.GOAL
    assert game.ledger.total == 2
    chain = until(TASKS["ObtainDiamond"], " Stone_Pickaxe", 500)
    assert (chain.milestones[-1].name, chain.max_steps) == ("stone_pickaxe", 500)


@pytest.mark.parametrize("milestone", ["diamond", "log:0", "log:65", "log:x", "log:" + "9" * 5000])
def test_a_milestone_that_the_task_lacks_is_refused(milestone):
    with pytest.raises(UserError, match="Treechop"):
        until(TASKS["Treechop"], milestone)


def test_the_parents_steps_count_against_the_limit():
    assert Budget(10, MAX_WORLD_STEPS - 10).left == 10
    with pytest.raises(UserError, match="1 to 10 steps"):
        Budget(11, MAX_WORLD_STEPS - 10)


def test_the_curve_gives_the_first_success_and_its_area():
    curve = LearningCurve([Outcome(21, False, 2.0, 21), Outcome(51, True, 6.0, 30)])
    summary = curve.summary(100)
    assert (summary["first_success"], summary["area"]) == (51, 0.25)
    assert summary["return_area"] == pytest.approx(0.3 * 2 + 0.5 * 4)
    assert LearningCurve().summary(7)["first_success"] is None
