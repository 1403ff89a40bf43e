"""An evaluation's details, laid out for templates/evaluation/."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

MOST_CELLS = 1_000
MOST_BARS = 16
_SHADES = 4  # of a failure's cell, by how far it got


def cells(plays: Sequence[dict[str, Any]], milestones: int) -> list[dict[str, Any]]:
    return [{"seed": play["seed"], **_cell(play, milestones)} for play in plays[:MOST_CELLS]]


def _cell(play: dict[str, Any], milestones: int) -> dict[str, str]:
    if play["ending"] == "crashed":
        return {"kind": "crashed", "says": "crashed"}
    steps, reached = f"{play['steps']:,} steps", play["milestones"]
    if play["success"] is None:
        return {"kind": "unjudged", "says": steps}
    if play["success"]:
        return {"kind": "success", "says": f"success in {steps}"}
    says = f"{'died' if play['ending'] == 'death' else 'no success'} after {steps}"
    if not reached:
        return {"kind": "failure", "says": says}
    last = max(reached, key=reached.get).replace("_", " ")
    shade = math.ceil((_SHADES - 1) * len(reached) / milestones)
    return {"kind": f"failure got-{shade}", "says": f"{says}, last milestone {last}"}


def milestone_rows(table: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Each with its quartiles as percentages of one axis of steps."""
    reached = [row for row in table if row["steps"]]
    end = _round_up(max((row["steps"]["upper_quartile"] for row in reached), default=1))
    rows = [
        row | {"at": {name: round(100 * step / end, 1) for name, step in row["steps"].items()}}
        if row["steps"]
        else row
        for row in table
    ]
    longest = max((row["mean_gap"] for row in reached), default=0)
    return {"rows": rows, "end": end, "longest_gap": longest or 1}


def histogram(steps: Sequence[int]) -> dict[str, Any] | None:
    """Bars as percentages of the plot's width and height, from step 0 on."""
    if not steps:
        return None
    width = _round_up((max(steps) + 1) / MOST_BARS)
    counts = Counter(step // width for step in steps)
    places, most = max(counts) + 1, max(counts.values())
    bars = [
        {
            "x": round(100 * place / places, 2),
            "y": round(100 - 100 * count / most, 2),
            "height": round(100 * count / most, 2),
            "count": count,
            "first": place * width,
            "last": (place + 1) * width - 1,
        }
        for place, count in sorted(counts.items())
    ]
    return {"bars": bars, "width": round(100 / places, 2), "end": places * width, "most": most}


def _round_up(value: float) -> int:
    """To a number with one significant digit."""
    power = 10 ** int(math.log10(max(value, 1)))
    return int(max(math.ceil(value / power), 1) * power)
