from types import SimpleNamespace

import numpy as np
import pytest

from training.evaluation import Outcome
from training.evaluation.album import Album
from training.evaluation.drawing import histogram
from training.evaluation.milestones import milestone_table, stalls
from training.evaluation.option_use import OptionUse
from training.evaluation.robustness import Variant, variant_row
from worlds.actions import ACTION_DTYPE, BIT
from worlds.conditions import USUAL
from worlds.playthrough import Ending, OptionSpan, Playthrough

NAMES = ["log", "stick", "table", "ingot"]


def reached(ending, **steps):
    return Outcome(900, ending == "goal", 0.0, ending=ending, milestones=steps)


def test_gaps_follow_the_order_of_play_and_failures_stall_after_their_last_milestone():
    played = [
        reached("goal", log=100, stick=400, table=300, ingot=900),
        reached("death", log=200, stick=700, table=500),
        reached("time_limit", log=600, stick=800, table=650),
        reached("time_limit"),
    ]
    table = milestone_table([*NAMES, "diamond"], played)
    assert [(row["name"], row["rate"], row["mean_gap"]) for row in table] == [
        ("log", 0.75, 300),
        ("table", 0.75, pytest.approx(550 / 3)),
        ("stick", 0.75, 150),
        ("ingot", 0.25, 500),
        ("diamond", 0, None),
    ]
    assert table[0]["steps"]["median"] == 200
    assert stalls(NAMES, played) == [
        {"after": None, "episodes": 1, "deaths": 0},
        {"after": "stick", "episodes": 2, "deaths": 1},
    ]


def test_an_option_that_is_chosen_again_is_one_use_of_it():
    offered = dict.fromkeys("abcde", 0.2)
    spans = [OptionSpan(start, name, offered) for start, name in [(0, "a"), (20, "a"), (40, "b")]]
    actions = np.array([(BIT["forward"], 0, 0)] * 40 + [(BIT["attack"], 0, 0)] * 40, ACTION_DTYPE)
    use = OptionUse()
    use.add(Playthrough(1, actions, spans, Ending.FINISHED, None))
    summary = use.summary()
    expected = {"mean_seconds": 2, "in_use": 2, "sparsity": 0.75, "goal_variety": 2}
    assert {key: summary[key] for key in expected} == pytest.approx(expected)
    assert summary["unused"] == ["c", "d", "e"] and summary["each"][0]["uses_an_episode"] == 1


@pytest.mark.parametrize(
    ("lost", "gained", "differs"), [(0, 0, False), (5, 0, False), (6, 0, True), (2, 10, True)]
)
def test_a_condition_is_marked_only_when_luck_would_not_explain_it(lost, gained, differs):
    before = [True] * lost + [False] * gained + [True] * 20
    after = [False] * lost + [True] * gained + [True] * 20
    usual, varied = ({n: Outcome(1, s, 0.0) for n, s in enumerate(it)} for it in (before, after))
    row = variant_row(Variant("noise", "any", USUAL, ""), usual, len(usual), varied)
    assert (row["seeds_lost"], row["seeds_gained"], row["differs"]) == (lost, gained, differs)


@pytest.mark.parametrize("steps", [[1], [16, 16, 15], list(range(1_592, 18_001, 97))])
def test_every_success_is_in_one_bar(steps):
    bars = histogram(steps)["bars"]
    counts = [sum(bar["first"] <= step <= bar["last"] for step in steps) for bar in bars]
    assert [bar["count"] for bar in bars] == counts and sum(counts) == len(steps)


def test_a_crashed_try_leaves_neither_a_picture_nor_a_step():
    album = Album()

    def see(seed, **stages):
        game = SimpleNamespace(seed=seed, ledger=SimpleNamespace(stages=stages))
        album.see(SimpleNamespace(game=game, frame=lambda: seed))

    see(7, log=70)
    assert album.close(7) == {"log": 70}
    see(2, log=20, stick=25)
    album.forget(2)
    assert album.close(2) == {}
    pictures = album.exhibit(SimpleNamespace(add_picture=lambda frame: frame))
    assert pictures == {"log": {"seed": 7, "step": 70, "exhibit": 7}}
