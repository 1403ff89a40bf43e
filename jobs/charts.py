"""A run's curve, laid out for the SVG in templates/jobs/chart.html."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from django.utils.text import capfirst

LEFT, RIGHT, TOP, BOTTOM = 52, 352, 10, 150  # the plot's edges in the drawing
MOST_POINTS = 300  # more than that are averaged, since each would be under a pixel wide


@dataclass(frozen=True)
class Chart:
    title: str
    line: list[tuple[float, float]]
    levels: list[tuple[float, str]]  # the height and label of each grid line
    first_step: int
    last_step: int
    latest: str


def chart(name: str, points: Sequence[tuple[int, float]]) -> Chart:
    width = -(-len(points) // MOST_POINTS)
    groups = [points[start : start + width] for start in range(0, len(points), width)]
    steps = [fmean(step for step, _ in group) for group in groups]
    values = [fmean(value for _, value in group) for group in groups]
    low, high = min(values), max(values)
    if low == high:
        low, high = low - (abs(low) or 1), high + (abs(high) or 1)
    first, last = min(step for step, _ in points), max(step for step, _ in points)

    def x(step: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (step - first) / (last - first or 1), 1)

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value - low) / (high - low), 1)

    return Chart(
        title=capfirst(name.replace("_", " ")),
        line=[(x(step), y(value)) for step, value in zip(steps, values, strict=True)],
        levels=[(y(level), f"{level:.3g}") for level in (low, (low + high) / 2, high)],
        first_step=first,
        last_step=last,
        latest=f"{points[-1][1]:.4g}",
    )
