"""Measures that others have defined, against their own implementations and worked examples."""

import numpy as np
import pytest
import trueskill as package
from scipy.stats import binomtest

from benchmarks.simulated_studies import Design, answers, uniform_pairs
from raters.statistics.agreement import krippendorff_alpha
from raters.statistics.binomial import binomial_interval
from raters.statistics.trueskill import overall_scores, trueskill


def test_trueskill_is_the_packages():
    rng = np.random.default_rng(0)
    data = answers(Design(ties=0.4), rng.normal(size=6), *uniform_pairs(6, 300, rng), rng)
    ratings = [package.Rating()] * 6
    for left, right, outcome in zip(data.left, data.right, data.outcome, strict=True):
        i, j = (left, right) if outcome else (right, left)
        ratings[i], ratings[j] = package.rate_1vs1(ratings[i], ratings[j], drawn=outcome == 0.5)
    assert np.array(trueskill(data)) == pytest.approx(np.array([*map(tuple, ratings)]), abs=1e-3)


def test_overall_score_is_the_mean_of_standardised_ratings_with_a_floor_of_one():
    wide, narrow = {"a": 30, "b": 20}, {"a": 25, "b": 25.5, "only here": 24.5}
    assert overall_scores([wide, narrow]) == {"a": (1 + 0) / 2, "b": (-1 + 0.5) / 2}


def test_alpha_of_krippendorffs_worked_example():
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    values = [(unit, v) for row in observers for unit, v in enumerate(row) if v != "."]
    assert krippendorff_alpha(values) == pytest.approx(0.743, abs=5e-4)


@pytest.mark.parametrize("values", [[], [(1, "a"), (2, "b")], [(1, "a"), (1, "a")]])
def test_alpha_is_unknown_without_overlap_or_variety(values):
    assert krippendorff_alpha(values) is None


@pytest.mark.parametrize(("successes", "trials"), [(0, 10), (7, 10), (10, 10), (111, 200)])
def test_binomial_interval_is_wilsons(successes, trials):
    expected = binomtest(successes, trials).proportion_ci(method="wilson")
    assert binomial_interval(successes, trials) == pytest.approx(tuple(expected))
