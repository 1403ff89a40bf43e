from dataclasses import replace

import pytest

from training.ablation.grid import cells_of, steps_of
from training.ablation.plan import VARIANTS, Goal, Plan
from worlds.errors import UserError

ONE = Plan(tasks=["Treechop"], seeds="0", videos="filmed")


def recipe(step):
    """All that goes into a step's policy, the earliest first."""
    earlier = recipe(step.policy_from) if step.policy_from else []
    return [*earlier, (step.kind, step.seed, step.asked)]


def keys(plan):
    return {step.key for step in steps_of(plan)}


def test_each_cell_differs_from_the_full_agent_in_just_its_part():
    made = {cell.variant: recipe(cell.training) for cell in cells_of(ONE)}
    videos, clone, training = made.pop("full")
    assert videos[2]["from_policy"] == ["filmed"] and clone[2]["levels"] == 3

    def changed(step, kind=None, **asked):
        return kind or step[0], step[1], step[2] | asked

    flat = [videos, changed(clone, levels=1)]
    assert made == {
        "two-levels": [videos, changed(clone, levels=2), training],
        "flat-ppo": [*flat, changed(training, "train_flat", algorithm="ppo")],
        "flat-a2c": [*flat, changed(training, "train_flat", algorithm="a2c")],
        "no-demonstrations": [videos, training],
        "no-videos": [clone, training],
        "no-correction": [videos, clone, changed(training, without=["correction"])],
        "fixed-options": [videos, clone, changed(training, option_steps=40)],
        "no-curiosity": [videos, clone, changed(training, without=["curiosity"])],
    }


def test_a_cell_that_would_be_the_full_agent_is_not_run():
    plan = replace(ONE, videos="")
    assert set(VARIANTS) - {cell.variant for cell in cells_of(plan)} == {"no-text", "no-videos"}


def test_cells_share_their_warm_starts_and_goals_share_their_task():
    plan = Plan(tasks=["Treechop", "Treechop:log:16"], seeds="0-2")
    kinds = [step.kind for step in steps_of(plan)]
    assert (kinds.count("demonstrate"), kinds.count("pretrain")) == (1, 3 * 3)
    assert kinds.count("train_flat") + kinds.count("train_hierarchy") == 2 * 3 * 8


def test_a_larger_plan_keeps_the_runs_that_its_change_leaves_alone():
    assert keys(ONE) < keys(replace(ONE, seeds="0-1", tasks=["ObtainDiamond", "Treechop"]))
    for change, redone in [
        ({"unseen": "1-5"}, {"evaluate"}),
        ({"steps": 7}, {"evaluate", "train_flat", "train_hierarchy"}),
        ({"latest_label": 9}, {"evaluate", "train_flat", "train_hierarchy", "pretrain"}),
    ]:
        new = [step for step in steps_of(replace(ONE, **change)) if step.key not in keys(ONE)]
        assert {step.kind for step in new} == redone
    assert not keys(ONE) & keys(replace(ONE, edition=1))


def test_a_goal_is_read_as_it_is_written():
    goal = Goal.read(" MineRLTreechop-v0:LOG:16@500 ")
    assert str(goal) == "Treechop:log:16@500"
    assert (goal.spec.max_steps, goal.spec.milestones[-1].times) == (500, 16)


@pytest.mark.parametrize("text", ["", "FindCave", "Treechop:diamond", "Treechop@0", "Treechop@x"])
def test_a_goal_that_cannot_be_played_is_refused(text):
    with pytest.raises(UserError):
        Goal.read(text)
