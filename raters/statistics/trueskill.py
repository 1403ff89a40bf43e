"""The ratings that the BASALT competitions published, for comparison with their tables."""

from collections.abc import Mapping, Sequence
from math import erfc, exp, pi, sqrt
from statistics import NormalDist, fmean, pstdev
from typing import NamedTuple

from raters.statistics.comparisons import Comparisons

# The defaults of the `trueskill` package, which BASALT used.
MU = 25.0
SIGMA = MU / 3
BETA = SIGMA / 2
TAU = SIGMA / 100
DRAW_MARGIN = NormalDist().inv_cdf((1 + 0.1) / 2) * sqrt(2) * BETA


class Skill(NamedTuple):
    mu: float
    sigma: float


def trueskill(data: Comparisons) -> list[Skill]:
    """Each contestant's online TrueSkill. It depends on the order of the judgments.

    Two players need no factor graph, and this closed form is many times faster than the package.
    """
    mu, variance = [MU] * data.contestants, [SIGMA**2] * data.contestants
    for i, j, outcome in zip(
        data.left.tolist(), data.right.tolist(), data.outcome.tolist(), strict=True
    ):
        if i == j:
            continue
        if outcome == 0 or (outcome == 0.5 and mu[j] > mu[i]):
            i, j = j, i
        first, second = variance[i] + TAU**2, variance[j] + TAU**2
        scale = sqrt(2 * BETA**2 + first + second)
        shift, shrink = _truncate((mu[i] - mu[j]) / scale, DRAW_MARGIN / scale, outcome == 0.5)
        mu[i] += first / scale * shift
        mu[j] -= second / scale * shift
        variance[i] = first * (1 - first / scale**2 * shrink)
        variance[j] = second * (1 - second / scale**2 * shrink)
    return [Skill(mean, sqrt(square)) for mean, square in zip(mu, variance, strict=True)]


def _truncate(lead: float, margin: float, draw: bool) -> tuple[float, float]:
    """The mean, and the fall in variance, of a unit normal once `lead` plus it has won or drawn."""
    edge = margin - lead
    if not draw:
        shift = sqrt(2 / pi) * exp(-edge * edge / 2) / erfc(edge / sqrt(2))
        return shift, shift * (shift - edge)
    far = -margin - lead
    mass = (erfc(-edge / sqrt(2)) - erfc(-far / sqrt(2))) * sqrt(pi / 2)
    at_edge, at_far = exp(-edge * edge / 2) / mass, exp(-far * far / 2) / mass
    shift = at_far - at_edge
    return shift, shift * shift + edge * at_edge - far * at_far


def overall_scores(tasks: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """BASALT 2021's score, from each task's TrueSkill by name, for those who entered every task."""
    entrants = set(tasks[0]).intersection(*tasks) if tasks else set()
    scales = [(fmean(task.values()), max(pstdev(task.values()), 1)) for task in tasks]
    return {
        name: fmean(
            (task[name] - mean) / unit for task, (mean, unit) in zip(tasks, scales, strict=True)
        )
        for name in entrants
    }
