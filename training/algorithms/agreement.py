"""How well one labelling of recordings with options agrees with another."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import entr
from scipy.stats import hypergeom

from worlds.playthrough import OptionSpan

TOLERANCE = 10  # steps between a boundary and its match


@dataclass(frozen=True)
class Agreement:
    adjusted_mutual_information: float  # of the steps' options: 0 by chance, 1 if the same
    boundary_f1: float


def agreement(
    found: Sequence[list[OptionSpan]], true: Sequence[list[OptionSpan]], steps: Sequence[int]
) -> Agreement:
    """Over all the recordings together. The final ESC is left out: nobody has to discover it."""
    pairs: list[tuple[str, str, int]] = []
    matched = boundaries = 0
    for ours, theirs, length in zip(found, true, steps, strict=True):
        starts = [changes(spans, length - 1) for spans in (ours, theirs)]
        matched += _matches(*starts)
        boundaries += sum(map(len, starts))
        edges = np.unique([0, *starts[0], *starts[1], length - 1])
        pairs += zip(_at(ours, edges[:-1]), _at(theirs, edges[:-1]), np.diff(edges), strict=True)
    ours_at, theirs_at, lengths = zip(*pairs, strict=True)
    rows, columns = (np.unique(names, return_inverse=True)[1] for names in (ours_at, theirs_at))
    table = tally(rows, columns, (rows.max() + 1, columns.max() + 1), np.array(lengths))
    f1 = 2 * matched / boundaries if boundaries else 1.0
    return Agreement(adjusted_mutual_information(table), f1)


def tally(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int], weights: np.ndarray | None = None
) -> np.ndarray:
    """How often each row came with each column."""
    return np.bincount(rows * shape[1] + columns, weights, shape[0] * shape[1]).reshape(shape)


def mutual_information(table: np.ndarray) -> float:
    """Between the rows and the columns of a table of counts, in nats."""
    return _entropy(table.sum(0)) + _entropy(table.sum(1)) - _entropy(table)


def adjusted_mutual_information(table: np.ndarray) -> float:
    """Vinh, Epps and Bailey's, with the mean of the two entropies as its top."""
    total, chance = int(table.sum()), 0.0
    for row in table.sum(1).astype(int).tolist():
        for column in table.sum(0).astype(int).tolist():
            # Counts that are further from their mean than this never come up.
            mean = row * column / total
            reach = 10 * (mean**0.5 + 1)
            both = np.arange(max(1, int(mean - reach)), min(row, column, int(mean + reach)) + 1)
            chances = np.exp(hypergeom.logpmf(both, total, row, column))
            chance += chances @ (both / total * np.log(both / mean))
    room = (_entropy(table.sum(0)) + _entropy(table.sum(1))) / 2 - chance
    return float((mutual_information(table) - chance) / room) if room > 1e-9 else 1.0


def _entropy(counts: np.ndarray) -> float:
    return float(entr(counts / counts.sum()).sum())


def changes(spans: list[OptionSpan], before: int) -> list[int]:
    """The steps at which the option changes. A planner may choose one twice running."""
    changed = (b for a, b in pairwise(spans) if a.option != b.option)
    return [span.start for span in changed if span.start < before]


def _at(spans: list[OptionSpan], steps: np.ndarray) -> list[str]:
    places = np.searchsorted([span.start for span in spans], steps, side="right") - 1
    return [spans[place].option for place in places]


def _matches(ours: list[int], theirs: list[int]) -> int:
    """The most pairs within the tolerance, with each boundary in one pair at most."""
    matched = a = b = 0
    while a < len(ours) and b < len(theirs):
        gap = ours[a] - theirs[b]
        matched += abs(gap) <= TOLERANCE
        a, b = a + (gap <= TOLERANCE), b + (gap >= -TOLERANCE)
    return matched
