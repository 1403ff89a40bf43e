"""Studies with a known truth, for measuring the statistics of ranking. No world is played."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import ndtr

from raters.statistics.comparisons import Codes, Comparisons, Floats, encode
from raters.statistics.newton import sigmoid


@dataclass(frozen=True)
class Design:
    policies: int = 6
    raters: int = 20
    seeds: int | None = 20  # None gives every judgment a fresh one
    judgments: int = 600
    seed_share: float = 0.0  # of an answer's variance: how a policy fared on that seed
    taste_share: float = 0.0  # of an answer's variance: how much that rater likes that policy
    slope_spread: float = 0.0  # of the raters' log slopes
    bias_spread: float = 0.0  # of the raters' side biases, in log-odds
    ties: float = 0.0  # share of ties between equals


def answers(
    design: Design, strengths: Floats, left: Codes, right: Codes, rng: np.random.Generator
) -> Comparisons:
    """Answers that seeds and tastes correlate, each keeping its Bradley-Terry chance exactly."""
    count = len(left)
    rater = rng.integers(design.raters, size=count)
    seed = np.arange(count) if design.seeds is None else rng.integers(design.seeds, size=count)
    luck = rng.normal(size=(seed.max() + 1, design.policies))
    taste = rng.normal(size=(design.raters, design.policies))
    impression = ndtr(
        np.sqrt(design.seed_share / 2) * (luck[seed, left] - luck[seed, right])
        + np.sqrt(design.taste_share / 2) * (taste[rater, left] - taste[rater, right])
        + np.sqrt(1 - design.seed_share - design.taste_share) * rng.normal(size=count)
    )
    slope = rng.lognormal(-(design.slope_spread**2) / 2, design.slope_spread, design.raters)
    bias = rng.normal(0, design.bias_spread, design.raters)
    chance = sigmoid(slope[rater] * (strengths[left] - strengths[right]) + bias[rater])
    tie = np.abs(impression - chance) < design.ties * np.minimum(chance, 1 - chance)
    outcome = np.where(tie, 0.5, impression < chance)
    return Comparisons(design.policies, left, right, outcome, rater, seed)


def uniform_pairs(policies: int, count: int, rng: np.random.Generator) -> tuple[Codes, Codes]:
    left = rng.integers(policies, size=count)
    return left, (left + rng.integers(1, policies, size=count)) % policies


def read_llmfao(path: Path) -> tuple[Comparisons, list[str]]:
    """The crowd's judgments in LLMFAO, with a prompt for a seed, and the contestants' names."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    names = sorted({row[side] for row in rows for side in ("left", "right")})
    left, right = (np.array([names.index(row[side]) for row in rows]) for side in ("left", "right"))
    outcome = np.array([{"left": 1, "tie": 0.5, "right": 0}[row["winner"]] for row in rows])
    rater, seed = (encode(row[column] for row in rows) for column in ("worker", "prompt"))
    return Comparisons(len(names), left, right, outcome, rater, seed), names


def spoil(
    data: Comparisons, habit: str, rng: np.random.Generator
) -> tuple[Comparisons, Comparisons]:
    """The study with 30% of its raters given a bad habit, and the study without those raters."""
    raters = data.rater.max() + 1
    bad = np.isin(data.rater, rng.choice(raters, round(0.3 * raters), replace=False))
    spoilt = {
        "random": rng.choice([0, 0.5, 1], len(data)),
        "always-left": np.ones(len(data)),
        "contrary": 1 - data.outcome,
    }[habit]
    return replace(data, outcome=np.where(bad, spoilt, data.outcome)), data.select(~bad)
