import numpy as np

from benchmarks.ranking_trials import judgments_to_reach, rank_errors
from raters.statistics.pair_choice import choose_pairs


def test_chosen_pairs_need_at_most_two_thirds_of_uniform_ones():
    error = rank_errors("uniform", 1.5, 400, repeats=40)[-1]
    assert judgments_to_reach(rank_errors("chosen", 1.5, 264, repeats=40), error) <= 400 * 2 / 3


def test_a_close_call_is_asked_about_and_a_settled_one_is_not():
    wins = np.array([[0, 30, 30], [1, 0, 10], [1, 10, 0]], float)
    assert set(choose_pairs(wins, 5, np.random.default_rng(0))) == {(1, 2)}


def test_a_new_study_starts_with_every_policy():
    chosen = choose_pairs(np.zeros((8, 8)), 6, np.random.default_rng(0))
    assert {policy for pair in chosen for policy in pair} == set(range(8))


def test_only_pairs_that_can_be_shown_are_chosen():
    allowed, rng = np.zeros((3, 3), bool), np.random.default_rng(0)
    assert choose_pairs(np.zeros((3, 3)), 2, rng, allowed) == []
    allowed[2, 0] = True
    assert choose_pairs(np.zeros((3, 3)), 2, rng, allowed) == [(0, 2), (0, 2)]
