from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from training.algorithms.agreement import (
    adjusted_mutual_information,
    agreement,
    mutual_information,
    tally,
)
from training.algorithms.discovery import discover_options
from trajectories.imports.action_files import read_action_file, recorded_actions, recorded_events
from worlds.actions import ACTION_DTYPE, BIT, KEYS
from worlds.errors import UserError
from worlds.events import Event
from worlds.playthrough import OptionSpan

SPRINT, ATTACK, ESC = BIT["forward"] | BIT["sprint"], BIT["attack"], BIT["ESC"]


def recording(*runs):
    """From (keys, steps) or (keys, steps, event)."""
    keys = np.repeat([run[0] for run in runs], [run[1] for run in runs])
    actions = np.zeros(len(keys), ACTION_DTYPE)
    actions["keys"] = keys
    events = np.repeat([sum(run[2:]) for run in runs], [run[1] for run in runs])
    return actions, events.astype(np.uint8)


def outline(spans):
    return [(span.start, span.option) for span in spans]


def spans(*pairs):
    return [OptionSpan(*pair) for pair in pairs]


def test_plain_activities_are_found_named_and_cut_where_they_change():
    plays = [
        recording((SPRINT, run), (ATTACK, 80), (ATTACK, 80, Event.MENU), (0, 60), (ESC, 1))
        for run in (80, 100, 120)
    ]
    names, found = discover_options(plays, seed=0)
    assert names == ("sprint", "attack", "menu", "pause", "finish")
    assert outline(found[1]) == list(zip((0, 100, 180, 260, 320), names, strict=True))


def test_a_habit_that_tells_nothing_about_progress_gets_no_option_of_its_own():
    plays = [
        recording((SPRINT | habit, 100), (ATTACK | habit, 100)) for habit in (0, BIT["sneak"]) * 3
    ]
    _, found = discover_options(plays, seed=0)
    assert [[span.start for span in each] for each in found] == [[0, 100]] * 6
    assert len({span.option for each in found for span in each}) == 2


@pytest.mark.parametrize(
    ("ending", "finished"),
    [
        ([(ESC, 1)], True),
        ([(ESC, 3), (0, 2)], True),
        ([(ESC, 1), (SPRINT, 40)], False),
        ([(0, 5, Event.MENU), (ESC, 2)], False),
    ],
)
def test_only_an_escape_that_ends_the_play_is_a_finish(ending, finished):
    played = recording((SPRINT, 40), *ending)
    _, [found] = discover_options([played], seed=0)
    assert (outline(found)[-1] == (len(played[0]) - 1, "finish")) == finished


@settings(max_examples=25)
@given(
    st.lists(
        st.lists(st.tuples(st.integers(0, 2 ** len(KEYS) - 1), st.integers(1, 60)), min_size=1),
        min_size=1,
        max_size=4,
    )
)
def test_any_play_is_covered_from_its_first_step_by_options_with_names_of_their_own(plays):
    recordings = [(recording(*runs)[0], None) for runs in plays]
    names, found = discover_options(recordings, seed=1)
    assert len(set(names)) == len(names) <= 13 and names[-1] == "finish"
    for (actions, _), each in zip(recordings, found, strict=True):
        starts = [*(span.start for span in each), len(actions)]
        assert starts[0] == 0 and all(a < b for a, b in pairwise(starts))
        assert {span.option for span in each} <= set(names)


def test_no_actions_at_all_is_a_mistake():
    with pytest.raises(UserError, match="no actions"):
        discover_options([(np.zeros(0, ACTION_DTYPE), None)], seed=0)


def test_a_persons_pen_is_told_apart_into_travel_clearing_and_building(shared_data):
    files = [read_action_file(shared_data / "recordings/animalpen.jsonl")]
    _, [found] = discover_options([(recorded_actions(files), recorded_events(files))], seed=0)
    doing = [[span.option for span in found if span.start <= step][-1] for step in (100, 350, 600)]
    assert [name.split("-")[0] for name in doing] == ["jump", "attack", "use"]
    assert outline(found)[-1] == (1306, "finish")


def test_agreement_ignores_names_repeated_decisions_and_the_final_escape():
    true = spans((0, "a"), (30, "a"), (50, "b"), (99, "finish"))
    same = agreement([spans((0, "x"), (50, "y"))], [true], [100])
    assert (same.adjusted_mutual_information, same.boundary_f1) == pytest.approx((1, 1))


def test_a_boundary_matches_one_other_at_most_and_only_nearby():
    found = spans((0, "x"), (45, "y"), (55, "x"), (120, "y"))
    true = spans((0, "a"), (50, "b"), (131, "a"))
    assert agreement([found], [true], [200]).boundary_f1 == pytest.approx(2 * 1 / (3 + 2))


def test_shuffled_labels_agree_no_more_than_chance_though_they_share_information():
    rng = np.random.default_rng(0)
    ours, theirs = rng.integers(3, size=(2, 20))
    tables = [tally(ours, rng.permutation(theirs), (3, 3)) for _ in range(100)]
    assert np.mean([mutual_information(table) for table in tables]) > 0.1
    assert abs(np.mean([adjusted_mutual_information(table) for table in tables])) < 0.02
