"""Judgments as the arrays that every statistic reads."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]


def encode(labels: Iterable[Hashable]) -> Codes:
    """Number the labels from 0. A None gets a number of its own each time."""
    numbers: dict[Hashable, int] = {}
    return np.array(
        [numbers.setdefault(object() if x is None else x, len(numbers)) for x in labels], np.intp
    )


@dataclass(frozen=True)
class Comparisons:
    """One entry a judgment in each array. Left and right are the sides that the rater saw."""

    contestants: int
    left: Codes
    right: Codes
    outcome: Floats  # 1 left won, 0.5 tie, 0 right won
    rater: Codes
    seed: Codes

    def __len__(self) -> int:
        return len(self.outcome)

    @property
    def one_sided(self) -> bool:
        """Whether one side never won, as in a table that puts the winner first."""
        return bool(self.outcome.min() >= 0.5 or self.outcome.max() <= 0.5)

    def select(self, keep: NDArray[np.bool_]) -> "Comparisons":
        columns = ("left", "right", "outcome", "rater", "seed")
        return replace(self, **{name: getattr(self, name)[keep] for name in columns})

    def table(self, values: Floats | NDArray[np.bool_]) -> Floats:
        """[left, right] sums of one value a judgment."""
        size = self.contestants
        cells = np.bincount(self.left * size + self.right, values, size * size)
        return cells.reshape(size, size).astype(np.float64)

    def wins(self) -> Floats:
        """[i, j] times that i beat j, with a tie as half a win each."""
        return self.table(self.outcome) + self.table(1 - self.outcome).T
