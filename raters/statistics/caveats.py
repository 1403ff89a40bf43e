"""Where the judgments cannot settle a ranking, said in words."""

from collections.abc import Sequence

import numpy as np

from raters.statistics.comparisons import Comparisons
from raters.statistics.uncertainty import FEW


def caveats(data: Comparisons, names: Sequence[str]) -> list[str]:
    from scipy.sparse.csgraph import connected_components

    def listed(members: np.ndarray) -> str:
        found = [names[i] for i in np.flatnonzero(members).tolist()]
        return ", ".join(found[:5]) + (f" and {len(found) - 5} more" if len(found) > 5 else "")

    beat = data.wins() > 0
    notes = []
    groups, group = connected_components(beat, connection="weak")
    if groups > 1:
        shown = "; ".join(listed(group == g) for g in range(min(groups, 5)))
        notes.append(
            f"{groups} groups were never compared with each other ({shown}), "
            "so the order between them means nothing."
        )
    circles, circle = connected_components(beat, connection="strong")
    for members in circle == np.arange(circles)[:, None]:
        won, lost = beat[members][:, ~members].any(), beat[~members][:, members].any()
        if won != lost:
            notes.append(
                f"{listed(members)} {'won' if won else 'lost'} every comparison with the others, "
                "so the gap may be larger than it is drawn."
            )
    if data.one_sided and np.sum(data.outcome != 0.5) >= 10:
        notes.append("The same side won every time, so no rater is corrected for leaning to it.")
    for codes, noun in ((data.rater, "rater"), (data.seed, "seed")):
        if (count := len(np.unique(codes))) < FEW:
            notes.append(
                f"This rests on only {count} {noun}{'s' * (count > 1)}, "
                f"so the intervals may not hold for other {noun}s."
            )
    return notes
