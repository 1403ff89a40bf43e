"""Which policies to compare next, so that the ranking settles soonest."""

import numpy as np
from numpy.typing import NDArray

from raters.statistics.comparisons import Floats
from raters.statistics.newton import fit_wins, gap_variances, gaps, laplacian, sigmoid

SPREAD = 2.5  # of scores before any judgment, in log-odds
DOUBT = 0.7  # under 1, it favours the closest calls: a study has many more answers to come


def choose_pairs(
    wins: Floats,
    count: int,
    rng: np.random.Generator,
    allowed: NDArray[np.bool_] | None = None,
) -> list[tuple[int, int]]:
    """The `count` comparisons (i < j) expected to put the most pairs of policies in order.

    `wins[i, j]` is how often i beat j, a tie being half a win each, and `allowed[i, j]` says that
    there is something to show. Each choice allows for those before it, and may repeat one.
    """
    size = len(wins)
    open_pairs = np.triu(np.ones((size, size), bool) if allowed is None else allowed | allowed.T, 1)
    if not open_pairs.any():
        return []
    scores, covariance = fit_wins(wins, SPREAD)
    gap = gaps(scores)
    chosen = []
    for _ in range(count):
        variance = gap_variances(covariance) + 1e-12
        chance = sigmoid(gap / np.sqrt(1 + np.pi * variance / 8))
        information = 1 / (1 / (chance * (1 - chance) + 1e-12) + variance)
        # How fast each pair's chance of being out of order falls with its variance.
        doubt = np.exp(-(gap**2) / (2 * DOUBT * variance)) / np.sqrt(variance)
        np.fill_diagonal(doubt, 0)
        value = information * gap_variances(covariance @ laplacian(doubt) @ covariance)
        value *= 1 + 1e-6 * rng.random(value.shape)  # equal values must not favour a name
        i, j = divmod(int(np.argmax(np.where(open_pairs, value, -1))), size)
        chosen.append((i, j))
        shift = covariance[i] - covariance[j]
        covariance = covariance - information[i, j] * np.outer(shift, shift)
    return chosen
