import numpy as np
import pytest

from raters.statistics.comparisons import Comparisons
from raters.statistics.reliability import reliability_and_bias

RATERS, PAIRS = 6, 60


def one_policy_study(error_rates, shared=True):
    """Each rater sees PAIRS pairs of one policy's episodes, and errs at their own rate."""
    rng = np.random.default_rng(0)
    rater = np.arange(RATERS).repeat(PAIRS)
    item = np.tile(np.arange(PAIRS), RATERS) if shared else np.arange(len(rater))
    flipped = rng.random(len(rater)) < 0.5
    first_is_better = (rng.random(len(rater)) < 0.5)[item]
    mistaken = rng.random(len(rater)) < np.array(error_rates)[rater]
    outcome = (first_is_better ^ flipped ^ mistaken).astype(float)
    same = np.zeros_like(rater)
    return reliability_and_bias(Comparisons(1, same, same, outcome, rater, item), item, flipped)[0]


@pytest.mark.parametrize("error_rate", [0.5, 0.9])
def test_rater_who_disagrees_with_everybody_is_found_without_a_ranking(error_rate):
    reliability = one_policy_study([error_rate, *[0.1] * 5])
    assert reliability[0] < 0.2 < 0.8 < reliability[1:].min()


@pytest.mark.parametrize(("error_rate", "shared"), [(0, True), (0.5, True), (0.1, False)])
def test_nobody_is_blamed_when_nothing_tells_raters_apart(error_rate, shared):
    assert one_policy_study([error_rate] * RATERS, shared).min() > 0.8
