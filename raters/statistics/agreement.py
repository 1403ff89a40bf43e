"""How far raters who saw the same pair gave the same answer."""

from collections import Counter
from collections.abc import Hashable, Iterable


def krippendorff_alpha(answers: Iterable[tuple[Hashable, Hashable]]) -> float | None:
    """Nominal alpha of (pair, answer) items: 1 is full agreement, 0 is what chance gives.

    None while no pair has two answers, or while every answer is the same one.
    """
    counts = Counter(answers)
    sizes: Counter[Hashable] = Counter()
    for (pair, _), count in counts.items():
        sizes[pair] += count
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for (pair, answer), count in counts.items():
        if sizes[pair] > 1:
            totals[answer] += count
            observed += count * (sizes[pair] - count) / (sizes[pair] - 1)
    pairable = totals.total()
    expected = sum(count * (pairable - count) for count in totals.values())
    return 1 - (pairable - 1) * observed / expected if expected else None
