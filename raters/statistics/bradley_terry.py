"""Bradley-Terry scores, with a tie as half a win each and a slope and a side bias per rater.

    P(left wins) = sigmoid(slope[rater] * (score[left] - score[right]) + bias[rater])

A rater's two numbers are averaged over a grid rather than fitted, since fitted ones inflate the
scores when many raters give few answers. Only counts enter, so the order of answers cannot matter.
"""

from dataclasses import dataclass

import numpy as np

from raters.statistics.comparisons import Comparisons, Floats
from raters.statistics.newton import fit_wins, laplacian, sigmoid
from raters.statistics.panels import BIASES, SLOPES, WORTH, kind_logits, rater_beliefs

SPREAD = 4.0  # of the prior on scores, in log-odds: what keeps an unbeaten contestant finite
TOLERANCE = 1e-4
SMALLEST_UNIT = 0.1  # where every rater is careless, their slopes must not be scaled up to 1


@dataclass(frozen=True)
class Fit:
    scores: Floats  # [contestants], mean 0; a gap is the average answer's log-odds
    slope: Floats  # [raters], 1 on average over the judgments
    slope_variance: Floats  # [raters], how far their answers leave the slope open
    bias: Floats  # [raters], log-odds towards the left side
    reliability: Floats  # [raters], 0..1: how much of an attentive rater's answer theirs is worth


def plain_fit(data: Comparisons) -> Fit:
    """The ordinary fit, in which every rater is the same."""
    raters = int(data.rater.max()) + 1
    scores, _ = fit_wins(data.wins(), SPREAD)
    return Fit(scores, np.ones(raters), np.zeros(raters), np.zeros(raters), np.ones(raters))


def rater_fit(data: Comparisons) -> Fit:
    """The fit that discounts careless, one-sided and contrary raters."""
    from scipy.sparse import csr_array

    if data.one_sided:  # a side bias would explain everything away
        return plain_fit(data)
    size = data.contestants
    cells, cell = np.unique(data.left * size + data.right, return_inverse=True)
    left, right = np.divmod(cells, size)
    shown = csr_array((np.ones(len(data)), (data.rater, cell)))  # [raters, cells]
    won = csr_array((data.outcome, (data.rater, cell)))
    load = np.bincount(data.rater)

    # Starting from one voice a rater keeps a few prolific saboteurs from setting the direction.
    voice = np.minimum(1, np.median(load[load > 0]) / load[data.rater])
    start = data.table(voice * data.outcome) + data.table(voice * (1 - data.outcome)).T
    scores, _ = fit_wins(start, SPREAD)
    reported = scores
    for _ in range(300):
        logits = kind_logits(scores[left] - scores[right])
        belief = rater_beliefs(won, shown, logits)
        slope = belief @ SLOPES

        chance = sigmoid(logits)
        expected = (shown.T @ belief) * chance
        pull = won.T @ slope - expected @ SLOPES
        curvature = np.zeros((size, size))
        curvature[left, right] = (expected * (1 - chance)) @ SLOPES**2
        gradient = np.bincount(left, pull, size) - np.bincount(right, pull, size)
        step = np.linalg.solve(
            laplacian(curvature) + np.eye(size) / SPREAD**2, gradient - scores / SPREAD**2
        )
        scores = scores + step / max(np.abs(step).max(), 1)

        # Only slope times score shows in the answers, so the unit is the average answer's slope.
        unit = max(float(np.average(slope, weights=load)), SMALLEST_UNIT)
        previous, reported = reported, scores * unit
        if np.abs(reported - previous).max() < TOLERANCE:
            break
    slope_variance = (belief @ SLOPES**2 - slope**2) / unit**2
    return Fit(reported, slope / unit, slope_variance, belief @ BIASES, belief @ WORTH)
