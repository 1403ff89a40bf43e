"""A task's learning curves, laid out for the SVG in templates/ablations/curves.html."""

import math
from dataclasses import dataclass
from typing import Any

from jobs.charts import BOTTOM, LEFT, RIGHT, TOP
from training.ablation.plan import FULL


@dataclass(frozen=True)
class Line:
    label: str
    mean: list[tuple[float, float]]
    band: list[tuple[float, float]]  # its outline


@dataclass(frozen=True)
class Plot:
    measure: str
    levels: list[tuple[float, str]]  # the height and label of each grid line
    lines: list[Line]  # the full agent's first


def plots_of(rows: list[dict[str, Any]], steps: int) -> dict[str, list[Plot]]:
    """Reward and success for each group of variants beside the full agent, all on one scale."""
    drawn = [row for row in rows if row["cells"]]
    highest = max((point[3] for row in drawn for point in row["curves"]["reward"]), default=0)
    tops = {"reward": _round_above(highest), "success": 1.0}
    groups = dict.fromkeys(row["group"] for row in drawn if row["group"]) or {"Levels": None}
    return {
        group: [
            _plot([r for r in drawn if r["variant"] == FULL or r["group"] == group], *each, steps)
            for each in tops.items()
        ]
        for group in (groups if drawn else ())
    }


def _plot(rows: list[dict[str, Any]], measure: str, top: float, steps: int) -> Plot:
    def at(step: float, value: float) -> tuple[float, float]:
        across, up = (RIGHT - LEFT) * step / steps, (BOTTOM - TOP) * value / top
        return round(LEFT + across, 1), round(BOTTOM - up, 1)

    lines = []
    for row in rows:
        points = row["curves"][measure]
        least, mean, most = ([at(each[0], each[n]) for each in points] for n in (1, 2, 3))
        lines.append(Line(row["label"], mean, most + least[::-1]))
    layout = ".0%" if measure == "success" else "g"
    levels = [(at(0, level)[1], f"{level:{layout}}") for level in (0, top / 2, top)]
    return Plot(measure, levels, lines)


def _round_above(value: float) -> float:
    unit = 10.0 ** math.floor(math.log10(value or 1))
    return max(2 * math.ceil(value / unit / 2), 2) * unit
