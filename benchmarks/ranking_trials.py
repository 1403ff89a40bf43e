"""The trials behind the figures on ranking: full size in the benchmark, small in the tests."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr
from scipy.stats import kendalltau

from benchmarks.simulated_studies import Design, answers, spoil, uniform_pairs
from raters.statistics import trueskill
from raters.statistics.bradley_terry import SPREAD, Fit, rater_fit
from raters.statistics.comparisons import Codes, Comparisons, Floats
from raters.statistics.newton import fit_wins, gaps, sigmoid
from raters.statistics.pair_choice import choose_pairs
from raters.statistics.stopping import leader
from raters.statistics.uncertainty import margins

Fitter = Callable[[Comparisons], Fit]
POLICIES = 16
ROUND = 8  # pairs that are chosen at a time, before any of them is answered


def tau_under_sabotage(data: Comparisons, habit: str, draws: int, fit: Fitter = rater_fit) -> float:
    """Mean Kendall tau between the ranking with 30% bad raters and the one without them."""
    rng = np.random.default_rng(0)
    studies = (spoil(data, habit, rng) for _ in range(draws))
    return float(np.mean([kendalltau(fit(a).scores, fit(b).scores)[0] for a, b in studies]))


def coverage(design: Design, studies: int, fit: Fitter = rater_fit) -> float:
    """How often a 95% interval holds the true gap, over every pair of policies of N(0, 1)."""
    rng = np.random.default_rng(0)
    held = []
    for _ in range(studies):
        strengths = rng.normal(size=design.policies)
        data = answers(
            design, strengths, *uniform_pairs(design.policies, design.judgments, rng), rng
        )
        fitted = fit(data)
        inside = np.abs(gaps(fitted.scores - strengths)) <= margins(data, fitted).gaps
        held.append(inside[np.triu_indices(design.policies, 1)].mean())
    return float(np.mean(held))


def duel_decisions(design: Design, win_rate: float, studies: int) -> tuple[float, float]:
    """Shares of studies that stop for A and for B, when the test is run after every answer."""
    rng = np.random.default_rng(0)
    strengths = np.array([np.log(win_rate / (1 - win_rate)), 0])
    winners = []
    for _ in range(studies):
        data = answers(design, strengths, *uniform_pairs(2, design.judgments, rng), rng)
        for_b = np.where(data.left == 0, data.outcome, 1 - data.outcome)
        looks = (leader(for_b[:n], data.seed[:n], data.rater[:n]) for n in range(1, len(data) + 1))
        winners.append(next(filter(None, looks), None))
    return winners.count("a") / studies, winners.count("b") / studies


def rank_errors(rule: str, spread: float, judgments: int, repeats: int) -> Floats:
    """Mean share of pairs of policies out of order after each ROUND of judgments.

    `rule` is "uniform", "chosen", or "basalt", which picks afresh after every answer and is
    credited with the better of its own TrueSkill order and our fit.
    """
    strengths = np.random.default_rng(2).normal(0, spread, (repeats, POLICIES))
    rng = np.random.default_rng(3)
    wins = np.zeros((repeats, POLICIES, POLICIES))
    mu = np.full((repeats, POLICIES), trueskill.MU)
    variance = np.full((repeats, POLICIES), trueskill.SIGMA**2)
    each = np.arange(repeats)

    def error(scores: Floats) -> float:
        order = np.sign(scores[:, :, None] - scores[:, None]) * np.sign(
            strengths[:, :, None] - strengths[:, None]
        )
        return float(np.mean((1 - order[:, *np.triu_indices(POLICIES, 1)]) / 2))

    curve = []
    for _ in range(judgments // ROUND):
        if rule == "chosen":
            planned = np.array([choose_pairs(table, ROUND, rng) for table in wins])
        for turn in range(ROUND):
            if rule == "chosen":
                i, j = planned[:, turn].T
            elif rule == "uniform":
                i, j = uniform_pairs(POLICIES, repeats, rng)
            else:
                i, j = _basalt_pairs(mu, variance)
            won = rng.random(repeats) < sigmoid(strengths[each, i] - strengths[each, j])
            i, j = np.where(won, i, j), np.where(won, j, i)
            wins[each, i, j] += 1
            mu[each, i], mu[each, j], variance[each, i], variance[each, j] = _after_win(
                mu[each, i], mu[each, j], variance[each, i], variance[each, j]
            )
        fitted = error(np.array([fit_wins(table, SPREAD)[0] for table in wins]))
        curve.append(min(fitted, error(mu)) if rule == "basalt" else fitted)
    return np.array(curve)


def judgments_to_reach(curve: Floats, error: float) -> float:
    """After how many judgments the curve is first at or under `error`."""
    reached = np.flatnonzero(curve <= error)
    return int(reached[0] + 1) * ROUND if len(reached) else np.inf


def _after_win(
    winner: Floats, loser: Floats, first: Floats, second: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """TrueSkill's two means and two variances after a win, for whole arrays of matches."""
    first, second = first + trueskill.TAU**2, second + trueskill.TAU**2
    scale = np.sqrt(2 * trueskill.BETA**2 + first + second)
    lead = (winner - loser - trueskill.DRAW_MARGIN) / scale
    shift = np.exp(-(lead**2) / 2) / np.sqrt(2 * np.pi) / ndtr(lead)
    shrink = shift * (shift + lead) / scale**2
    return (
        winner + first / scale * shift,
        loser - second / scale * shift,
        first * (1 - first * shrink),
        second * (1 - second * shrink),
    )


def _basalt_pairs(mu: Floats, variance: Floats) -> tuple[Codes, Codes]:
    """BASALT's rule: in each study, the pair whose two variances are expected to fall most."""
    i, j = np.triu_indices(POLICIES, 1)
    before = variance[:, i] + variance[:, j]
    chance = ndtr((mu[:, i] - mu[:, j]) / np.sqrt(trueskill.BETA**2 + before))
    if_won = sum(_after_win(mu[:, i], mu[:, j], variance[:, i], variance[:, j])[2:])
    if_lost = sum(_after_win(mu[:, j], mu[:, i], variance[:, j], variance[:, i])[2:])
    best = np.argmax(before - chance * if_won - (1 - chance) * if_lost, axis=1)
    return i[best], j[best]
