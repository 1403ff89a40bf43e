"""95% intervals for scores and their gaps that allow for raters and seeds that repeat.

This is the two-way clustered sandwich: each judgment's pull on the scores is summed by rater and by
seed, and the spread of those sums is the error.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from raters.statistics.bradley_terry import SPREAD, Fit
from raters.statistics.comparisons import Codes, Comparisons, Floats
from raters.statistics.newton import gap_variances, laplacian, sigmoid

FEW = 5  # with fewer raters or seeds than this, their spread is too poorly known to rely on
# An unbeaten contestant leaves no residuals, so the variance is held above this share of what
# independent answers would give. A share of 1 would widen half of all honest intervals.
FLOOR = 0.75


@dataclass(frozen=True)
class Margins:
    """Half-widths of 95% intervals, in log-odds."""

    scores: Floats  # [contestants], for the distance from the mean score
    gaps: Floats  # [contestants, contestants]


def margins(data: Comparisons, fit: Fit) -> Margins:
    from scipy.sparse import csr_array
    from scipy.special import stdtrit

    size, count = data.contestants, len(data)
    slope = fit.slope[data.rater]
    gap = fit.scores[data.left] - fit.scores[data.right]
    chance = sigmoid(slope * gap + fit.bias[data.rater])
    noise, residual = chance * (1 - chance), data.outcome - chance
    information = laplacian(data.table(slope**2 * noise))
    prior = np.eye(size) / SPREAD**2
    inverse = np.linalg.inv(information + prior)
    bread = inverse - inverse.mean(axis=0)  # scores are reported about their mean

    def sums(cluster: Codes, values: Floats) -> csr_array:
        """[clusters, contestants] sums of the values, for the left side and against the right."""
        cells = np.r_[cluster, cluster], np.r_[data.left, data.right]
        return csr_array((np.r_[values, -values], cells), shape=(cluster.max() + 1, size))

    # An error in the scores gives more say to the raters who share it, which enlarges it.
    lean = sums(data.rater, np.sqrt(np.maximum(fit.slope_variance, 0))[data.rater] * residual)
    bread = bread + bread @ (lean.T @ lean).toarray() @ inverse

    def clustered(cluster: Codes, stretch: Floats | None = None) -> tuple[Floats, float]:
        """The covariance that the clusters show, and how many equal clusters they amount to."""
        pulls = sums(cluster, slope * residual)
        covariance = bread @ (pulls.T @ pulls).toarray() @ bread.T
        if stretch is not None:
            shared = np.outer(bread @ (pulls.T @ stretch), fit.scores)
            covariance += shared + shared.T + stretch @ stretch * np.outer(fit.scores, fit.scores)
        clusters = count**2 / np.sum(np.bincount(cluster) ** 2.0)
        # The fit leans towards each cluster, which hides about this much of their spread.
        return covariance * (clusters + 1) / max(clusters - 1, 1e-9), clusters

    cell = np.unique(data.rater * (data.seed.max() + 1) + data.seed, return_inverse=True)[1]
    # A rater who is keener than the rest also moves the unit that the scores are in.
    by_rater, raters = clustered(data.rater, np.bincount(data.rater, slope - 1) / count)
    by_seed, seeds = clustered(data.seed)
    by_cell, cells = clustered(cell)
    if cells == 1:
        by_cell, _ = clustered(np.arange(count)) if count > 1 else (0 * by_cell, 1)
    by_rater = by_rater if raters > 1 else by_cell
    by_seed = by_seed if seeds > 1 else by_cell

    # Ties make answers vary less than coin flips do. The 1 keeps a few ties from proving that.
    dispersion = max(1 - np.sum(data.outcome == 0.5) / 4 / (noise.sum() + 1), 0.05)
    floor = bread @ (FLOOR * dispersion * information + prior) @ bread.T

    def half_widths(variances: Callable[[Floats], Floats]) -> Floats:
        of_raters, of_seeds, of_cells = variances(by_rater), variances(by_seed), variances(by_cell)
        total = np.maximum(of_raters + of_seeds - of_cells, variances(floor))
        # Satterthwaite: the more of the variance rests on a few clusters, the heavier the tails.
        doubt = sum(
            np.maximum(part**2 - of_cells**2, 0) / (max(clusters, FEW) - 1)
            for part, clusters in ((of_raters, raters), (of_seeds, seeds))
        )
        freedom = np.clip(total**2 / (doubt + 1e-30), FEW - 1, 1e6)
        # Answers that the model cannot explain leave the scores as open as no answers, no more.
        total = np.minimum(total, variances(np.eye(size) * SPREAD**2))
        return stdtrit(freedom, 0.975) * np.sqrt(total)

    return Margins(half_widths(np.diag), half_widths(gap_variances))
