"""The Bradley-Terry arithmetic that the fit and the choice of pairs share."""

import numpy as np

from raters.statistics.comparisons import Floats


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def gaps(scores: Floats) -> Floats:
    """[i, j] score of i less score of j."""
    return scores[:, None] - scores


def gap_variances(covariance: Floats) -> Floats:
    """[i, j] variance of the gap between i and j."""
    own = np.diag(covariance)
    return np.maximum(own[:, None] + own - 2 * covariance, 0)


def laplacian(weights: Floats) -> Floats:
    """The matrix of the quadratic form sum of weights[i, j] * (x[i] - x[j])^2."""
    both = weights + weights.T
    return np.diag(both.sum(axis=1)) - both


def fit_wins(wins: Floats, spread: float) -> tuple[Floats, Floats]:
    """Scores [n] and their covariance [n, n] from wins [n, n], under a prior N(0, spread^2)."""
    scores = np.zeros(len(wins))
    prior = np.eye(len(wins)) / spread**2
    for _ in range(100):
        chance = sigmoid(gaps(scores))
        surprise = wins * (1 - chance)
        precision = laplacian(surprise * chance) + prior
        gradient = surprise.sum(axis=1) - surprise.sum(axis=0) - prior @ scores
        step = np.linalg.solve(precision, gradient)
        size = np.abs(step).max()
        # A full Newton step can overshoot when a contestant is unbeaten.
        scores += step / max(size, 1)
        if size < 1e-7:
            break
    return scores, np.linalg.inv(precision).astype(np.float64)
