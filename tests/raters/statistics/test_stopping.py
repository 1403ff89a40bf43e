import pytest

from benchmarks.ranking_trials import duel_decisions
from benchmarks.simulated_studies import Design
from raters.statistics.stopping import detectable_win_rate, sequential_test


def fresh(outcomes):
    return [(outcome, seed, seed % 20) for seed, outcome in enumerate(outcomes)]


@pytest.mark.parametrize("seeds", [None, 20])
def test_no_difference_is_rarely_called_one(seeds):
    design = Design(policies=2, seeds=seeds, judgments=120, seed_share=0.5, taste_share=0.1)
    assert sum(duel_decisions(design, 0.5, studies=120)) <= 0.05


def test_70_percent_is_decided_within_100_pairs_four_times_in_five():
    for_a, for_b = duel_decisions(Design(policies=2, seeds=None, judgments=100), 0.7, studies=150)
    assert for_a == 0 and for_b >= 0.8


def test_a_few_lucky_seeds_decide_nothing_however_many_raters_see_them():
    assert sequential_test([(1, seed, r) for seed in range(4) for r in range(500)]).winner is None


def test_one_prolific_raters_taste_does_not_decide_for_a_split_panel():
    keen = [(1, seed, "keen") for seed in range(60)]
    others = [(seed % 3 == 0, seed, seed % 4) for seed in range(60, 120)]
    assert sequential_test((won, seed, None) for won, seed, _ in keen + others).winner == "b"
    assert sequential_test(keen + others).winner is None


def test_verdict_is_a_sentence_about_the_winner():
    verdict = sequential_test(fresh([0, 0, 0, 0, 0, 1, 0.5] * 10))
    assert (verdict.winner, verdict.decided) == ("a", 60)
    assert verdict.low < verdict.win_rate == pytest.approx(1 / 6) and verdict.high < 0.5
    assert verdict.sentence("old", "new").startswith("old is better than new: old won 83% of 60")


def test_undecided_verdict_has_an_interval_around_one_half():
    verdict = sequential_test(fresh([1, 0, 1] * 10))
    assert verdict.low < 0.5 < verdict.high
    assert verdict.sentence("old", "new").startswith("Undecided: new won 67% of 30 decided pairs")


@pytest.mark.parametrize("outcomes", [[], [0.5] * 500])
def test_ties_are_no_evidence(outcomes):
    verdict = sequential_test(fresh(outcomes))
    assert (verdict.winner, verdict.low, verdict.high) == (None, 0, 1)


def test_detectable_win_rate_agrees_with_the_textbook_and_costs_more_when_looking():
    assert detectable_win_rate(783) == pytest.approx(0.55, abs=0.002)
    assert detectable_win_rate(100) < detectable_win_rate(100, sequential=True) < 0.7
    assert detectable_win_rate(4) is detectable_win_rate(4, sequential=True) is None
