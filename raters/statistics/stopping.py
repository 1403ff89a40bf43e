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
from numpy.typing import NDArray

from raters.statistics.binomial import binomial_interval
from raters.statistics.comparisons import Codes, Floats, encode

ERROR = 0.05
POWER = 0.8
SMALL_PANEL = 10  # fewer raters than this can share a taste by chance
# A stake of f is the best bet on a win rate of (1 + f) / 2. Most of the capital backs 65 to 75%.
STAKES = np.array([0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.85])
SHARES = np.array([0.03, 0.05, 0.10, 0.22, 0.30, 0.18, 0.08, 0.04])
RATES = np.arange(1, 500) / 500

Winner = Literal["a", "b"] | None


@dataclass(frozen=True)
class Verdict:
    winner: Winner
    win_rate: float  # B's share of the decided answers, each seed counting once
    low: float
    high: float
    decided: int  # answers that were not ties
    raters: int

    def sentence(self, a: str, b: str) -> str:
        if self.decided == 0:
            return f"Undecided: no answer has yet preferred {a} or {b}."
        name, rate, low, high = b, self.win_rate, self.low, self.high
        if self.winner == "a":
            name, rate, low, high = a, 1 - rate, 1 - high, 1 - low
        opening = {"a": f"{a} is better than {b}", "b": f"{b} is better than {a}"}
        panel = "one rater" if self.raters == 1 else f"these {self.raters} raters"
        scope = f" That speaks for {panel} only." if self.raters < SMALL_PANEL else ""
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
    seed, rater = encode(row[1] for row in rows), encode(row[2] for row in rows)
    decided, raters = int(np.sum(outcome != 0.5)), len(np.unique(rater))
    if decided == 0:
        return Verdict(None, 0.5, 0.0, 1.0, 0, raters)
    rounds = _Rounds.of(outcome, seed, rater)
    kept = RATES[~rounds.refute(RATES)]
    low, high = float(kept.min(initial=rounds.rate)), float(kept.max(initial=rounds.rate))
    return Verdict(rounds.winner, rounds.rate, low, high, decided, raters)


def leader(outcome: Floats, seed: Codes, rater: Codes) -> Winner:
    """The winner that `sequential_test` would name, from arrays [answers] and with no interval."""
    return _Rounds.of(outcome, seed, rater).winner if np.any(outcome != 0.5) else None


@dataclass(frozen=True)
class _Rounds:
    """Seeds with the same tally make the same round, so each kind of round is kept once."""

    won: Floats  # [kinds] share of a seed's answers that B won
    decided: Floats  # [kinds] share that were not ties
    plays: Floats  # [kinds] how many such seeds there are, less what raters' tastes take away

    @classmethod
    def of(cls, outcome: Floats, seed: Codes, rater: Codes) -> "_Rounds":
        weight = (outcome != 0.5) / np.bincount(seed)[seed]
        tallies = np.bincount(seed, weight * outcome) + 1j * np.bincount(seed, weight)
        kinds, plays = np.unique(tallies, return_counts=True)
        return cls(kinds.real, kinds.imag, plays / _design_effect(outcome, weight, seed, rater))

    @property
    def rate(self) -> float:
        return float(self.won @ self.plays / (self.decided @ self.plays))

    @property
    def winner(self) -> Winner:
        if not self.refute(np.array([0.5]))[0]:
            return None
        return "b" if self.rate > 0.5 else "a"

    def refute(self, rates: Floats) -> NDArray[np.bool_]:
        """Against which of these win rates the bets have reached 1 / ERROR."""
        rate = rates[:, None, None]
        surplus = STAKES[:, None] * (self.won - rate * self.decided)  # [rates, stakes, kinds]
        growth = np.stack([np.log1p(surplus / rate), np.log1p(-surplus / (1 - rate))]) @ self.plays
        capital = np.logaddexp.reduce(growth + np.log(SHARES / 2), axis=(0, 2))
        return capital >= -log(ERROR)


def _design_effect(outcome: Floats, weight: Floats, seed: Codes, rater: Codes) -> float:
    """How many answers are worth one independent answer, when raters differ in taste.

    Dividing the evidence by a number of at least 1 can only delay a decision.
    """
    rate = weight @ outcome / weight.sum()
    residual = weight * (outcome - rate)
    load = np.bincount(rater, weight)
    share = load / load.sum()
    concentration = share @ share
    independent = rate * (1 - rate) * (weight @ weight)
    if concentration > 1 - 1e-9 or independent == 0:
        return 1.0
    between = np.sum(np.bincount(rater, residual) ** 2) / (1 - concentration)
    # A bet treats a seed as a single answer, however many opinions it has.
    assumed = rate * (1 - rate) * np.sum(np.bincount(seed, weight) ** 2)
    excess = max(between - independent, 0.0) / assumed
    # The excess is known only as well as there are raters, so a small panel pays more for it.
    return float(1 + excess * (1 + 8 * concentration / (1 - concentration)))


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
            key=lambda wins: _Rounds(won, decided, np.array([wins, pairs - wins])).winner == "b",
        )
    else:
        needed = ceil((pairs + 1 + normal.inv_cdf(1 - ERROR / 2) * sqrt(pairs)) / 2)
    if needed > pairs:
        return None
    # The rate whose wins reach `needed` with chance POWER is the upper end of a score interval.
    return binomial_interval(needed - 0.5, pairs, level=2 * POWER - 1)[1]
