"""Is B better than A? A test that may be looked at after every answer.

It bets on B and on A at several stakes, one round a seed. With no difference the pooled capital is
a fair game, so by Ville's inequality it reaches 20 in at most one study in 20, however often one
looks. The interval holds every win rate against which such bets have not yet got there.
"""

from bisect import bisect_left
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from math import ceil, log, sqrt
from statistics import NormalDist
from typing import Literal

import numpy as np

from raters.statistics.binomial import binomial_interval
from raters.statistics.comparisons import Codes, Floats, encode

ERROR = 0.05
POWER = 0.8
# A stake of f is the best bet on a win rate of (1 + f) / 2. Most of the capital backs 65 to 75%.
STAKES = np.array([0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.85])
SHARES = np.array([0.03, 0.05, 0.10, 0.22, 0.30, 0.18, 0.08, 0.04])
RATES = np.arange(1, 500) / 500
EVEN = np.array([0.5])


@dataclass(frozen=True)
class Verdict:
    winner: Literal["a", "b"] | None
    win_rate: float  # B's share of the decided answers, each seed counting once
    low: float
    high: float
    decided: int  # answers that were not ties
    seeds: int
    raters: int

    def sentence(self, a: str, b: str) -> str:
        if self.decided == 0:
            return f"Undecided: no answer has yet preferred {a} or {b}."
        name, rate, low, high = b, self.win_rate, self.low, self.high
        if self.winner == "a":
            name, rate, low, high = a, 1 - rate, 1 - high, 1 - low
        opening = {"a": f"{a} is better than {b}", "b": f"{b} is better than {a}"}
        scope = " This speaks for one rater only." if self.raters == 1 else ""
        return (
            f"{opening[self.winner] if self.winner else 'Undecided'}: {name} won {rate:.0%} of "
            f"{self.decided:,} decided pairs (95% interval {low:.0%} to {high:.0%}).{scope}"
        )


def sequential_test(answers: Iterable[tuple[float, Hashable, Hashable]]) -> Verdict:
    """The verdict so far on (outcome, seed, rater) items, in any order.

    An outcome is 1 where B won, 0 where A won and 0.5 for a tie. A seed of None is a fresh one.
    """
    rows = list(answers)
    outcome = np.array([row[0] for row in rows], np.float64)
    return verdict_on(outcome, encode(row[1] for row in rows), encode(row[2] for row in rows))


def verdict_on(outcome: Floats, seed: Codes, rater: Codes) -> Verdict:
    """`sequential_test` on arrays [answers]."""
    decided = outcome != 0.5
    seeds, raters = len(np.unique(seed)), len(np.unique(rater))
    if not decided.any():
        return Verdict(None, 0.5, 0.0, 1.0, 0, seeds, raters)
    weight = decided / np.bincount(seed)[seed]
    rate = float(weight @ outcome / weight.sum())
    # Seeds with the same tally make the same round, so the cost does not grow with the study.
    tallies = np.bincount(seed, weight * outcome) + 1j * np.bincount(seed, weight)
    rounds, repeats = np.unique(tallies, return_counts=True)
    worth = repeats / _rater_design_effect(weight * (outcome - rate), weight, rate, rater)
    kept = RATES[~_refuted(RATES, rounds.real, rounds.imag, worth)]
    winner: Literal["a", "b"] | None = None
    if 0.5 not in kept:
        winner = "b" if rate > 0.5 else "a"
    low, high = float(kept.min(initial=rate)), float(kept.max(initial=rate))
    return Verdict(winner, rate, low, high, int(decided.sum()), seeds, raters)


def _refuted(rates: Floats, won: Floats, decided: Floats, worth: Floats) -> np.ndarray:
    """Which of `rates` the bets have refuted, after each of the rounds is played `worth` times."""
    rate = rates[:, None, None]
    surplus = STAKES[:, None] * (won - rate * decided)  # [rates, stakes, rounds]
    growth = np.stack([np.log1p(surplus / rate), np.log1p(-surplus / (1 - rate))]) @ worth
    capital = np.logaddexp.reduce(growth + np.log(SHARES / 2), axis=(0, 2))
    return capital >= -log(ERROR)


def _rater_design_effect(residual: Floats, weight: Floats, rate: float, rater: Codes) -> float:
    """How many answers are worth one independent answer, when raters differ in taste.

    Dividing the evidence by a number of at least 1 can only delay a decision.
    """
    load = np.bincount(rater, weight)
    share = load / load.sum()
    concentration = share @ share
    independent = rate * (1 - rate) * (weight @ weight)
    if concentration > 1 - 1e-9 or independent == 0:
        return 1.0
    between = np.sum(np.bincount(rater, residual) ** 2) / (1 - concentration)
    excess = max(between / independent - 1, 0.0)
    # The excess is known only as well as there are raters, so a small panel pays more for it.
    return float(1 + excess * (1 + 4 * concentration / (1 - concentration)))


def detectable_win_rate(pairs: int, *, sequential: bool = False) -> float | None:
    """The smallest true win rate that `pairs` decided pairs on fresh seeds show four times in five.

    `sequential` is for a study that stops by itself. None when not even a clean sweep would do.
    """
    if pairs < 1:
        return None
    normal = NormalDist()
    if sequential:
        won, decided = np.array([1.0, 0.0]), np.ones(2)
        needed = pairs // 2 + bisect_left(
            range(pairs // 2, pairs + 1),
            True,
            key=lambda wins: _refuted(EVEN, won, decided, np.array([wins, pairs - wins]))[0],
        )
    else:
        needed = ceil((pairs + 1 + normal.inv_cdf(1 - ERROR / 2) * sqrt(pairs)) / 2)
    if needed > pairs:
        return None
    # The rate whose wins reach `needed` with chance POWER is the upper end of a score interval.
    return binomial_interval(needed - 0.5, pairs, level=2 * POWER - 1)[1]
