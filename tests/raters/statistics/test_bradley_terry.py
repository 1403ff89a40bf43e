import csv
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import kendalltau

from benchmarks.ranking_trials import coverage, tau_under_sabotage
from benchmarks.simulated_studies import Design, answers, read_llmfao, uniform_pairs
from raters.statistics.bradley_terry import plain_fit, rater_fit
from raters.statistics.caveats import caveats
from raters.statistics.comparisons import Comparisons
from raters.statistics.uncertainty import margins

STRENGTHS = np.linspace(-1.5, 1.5, 6)


def study(**design):
    rng, design = np.random.default_rng(0), Design(**design)
    return answers(design, STRENGTHS, *uniform_pairs(6, design.judgments, rng), rng)


def comparisons(size, rows):
    """From (left, right, outcome, rater, seed) rows."""
    left, right, outcome, rater, seed = map(np.array, zip(*rows, strict=True))
    return Comparisons(size, left, right, outcome.astype(float), rater, seed)


@pytest.fixture(scope="module")
def llmfao(shared_data):
    return read_llmfao(shared_data / "judgments/llmfao.csv")


def test_plain_fit_gives_the_reference_scores(llmfao, shared_data):
    data, names = llmfao
    with (shared_data / "judgments/llmfao-reference-scores.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["algorithm"] == "bradley_terry"]
    strength = {row["item"]: float(row["score"]) for row in rows}
    reference = np.log([strength[name] for name in names])
    scores = plain_fit(data).scores
    assert kendalltau(scores, reference)[0] >= 0.99
    assert scores == pytest.approx(reference - reference.mean(), abs=0.01)


@pytest.mark.parametrize(
    ("habit", "bar"), [("random", 0.94), ("always-left", 0.96), ("contrary", 0.90)]
)
def test_ranking_survives_three_bad_raters_in_ten(llmfao, habit, bar):
    assert tau_under_sabotage(llmfao[0], habit, draws=5) >= bar


def test_order_of_answers_changes_nothing():
    data = study(slope_spread=0.4, bias_spread=0.4, ties=0.3)
    shuffled = data.select(np.random.default_rng(1).permutation(len(data)))
    one, other = rater_fit(data), rater_fit(shuffled)
    assert one.scores == pytest.approx(other.scores, abs=1e-9)
    assert margins(data, one).gaps == pytest.approx(margins(shuffled, other).gaps, abs=1e-9)


def test_careful_raters_are_ranked_as_the_plain_fit_ranks_them():
    data = study(judgments=3_000)
    assert rater_fit(data).scores == pytest.approx(plain_fit(data).scores, abs=0.03)


def test_table_that_puts_the_winner_first_is_still_ranked():
    data = study()
    left, right = np.where(data.outcome == 1, (data.left, data.right), (data.right, data.left))
    listed = replace(data, left=left, right=right, outcome=np.ones(len(data)))
    assert rater_fit(listed).scores == pytest.approx(plain_fit(data).scores)


def test_bad_raters_are_told_from_good_ones():
    data = study(judgments=2_000)
    coin = np.random.default_rng(1).integers(2, size=len(data))
    habits = [coin, np.ones(len(data)), np.zeros(len(data)), 1 - data.outcome]
    outcome = np.select([data.rater == rater for rater in range(4)], habits, data.outcome)
    fit = rater_fit(replace(data, outcome=outcome))
    assert fit.reliability[:4].max() < 0.2 < 0.8 < fit.reliability[4:].min()
    assert fit.bias[1] > 2 and fit.bias[2] < -2 and np.abs(fit.bias[4:]).max() < 0.4


@pytest.mark.parametrize(
    "design",
    [
        Design(),
        Design(seed_share=0.3, taste_share=0.1, slope_spread=0.3, bias_spread=0.3, ties=0.2),
    ],
    ids=["independent", "clustered"],
)
def test_intervals_hold_the_true_gap_about_19_times_in_20(design):
    assert 0.93 <= coverage(design, studies=150) <= 0.97


def test_repeating_the_same_seeds_does_not_narrow_the_interval():
    def margin(opinions):
        rows = [
            (0, 1, seed % 3 > 0, rater, seed) for seed in range(30) for rater in range(opinions)
        ]
        data = comparisons(2, rows)
        return margins(data, rater_fit(data)).gaps[0, 1]

    assert margin(opinions=20) > 0.9 * margin(opinions=1)


def test_unbeaten_contestant_gets_a_finite_score_a_wide_interval_and_a_note():
    rows = [(0, 1, 1, i, i) for i in range(10)] + [(1, 2, i % 2, i, i) for i in range(10)]
    data = comparisons(3, rows)
    fit = rater_fit(data)
    assert 2 < fit.scores[0] - fit.scores[1] < 10
    assert margins(data, fit).gaps[0, 1] > 2
    assert any(note.startswith("ace won every") for note in caveats(data, ["ace", "b", "c"]))


def test_groups_never_compared_are_named_and_not_put_in_order():
    data = comparisons(4, [(a, a + 1, i % 4 > 0, i % 9, i) for a in (0, 2) for i in range(200)])
    gaps = margins(data, rater_fit(data)).gaps
    assert gaps[0, 1] < 0.5 < 5 < gaps[0, 2]
    [note] = caveats(data, list("abcd"))
    assert note.startswith("2 groups were never compared with each other (a, b; c, d)")


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(*[st.integers(0, 3)] * 2, st.sampled_from([0, 0.5, 1]), *[st.integers(0, 2)] * 2),
        min_size=1,
        max_size=8,
    ),
    st.sampled_from([1, 500]),
    st.sampled_from([plain_fit, rater_fit]),
)
def test_any_judgments_give_finite_scores_and_intervals(rows, repeats, fit):
    data = comparisons(4, rows * repeats)
    fitted = fit(data)
    margin = margins(data, fitted)
    assert np.abs(fitted.scores).max() < 30
    assert np.isfinite(margin.gaps).all() and (margin.scores > 0).all()
    assert margin.scores.max() < 12
