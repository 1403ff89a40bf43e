"""A model's stored report, laid out for its page."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from jobs.charts import BOTTOM, LEFT, RIGHT, TOP
from raters.models import Judgment
from rewardmodel.models import RewardModel
from worlds.tasks import STEPS_PER_SECOND

Ticks = Sequence[tuple[float, str]]  # the first and the last are an axis's ends


@dataclass(frozen=True)
class Plot:
    """In the coordinates of templates/rewardmodel/plot.html."""

    across: Ticks
    up: Ticks
    points: list[tuple[float, float, float, float]]  # x, y, and the ends of y's interval
    guide: list[tuple[float, float]]


def plots(report: dict[str, Any]) -> dict[str, Plot]:
    drawn = {}
    if curve := report.get("curve"):
        counts = [point["judgments"] for point in curve]
        ends = math.log(counts[0] / 1.3), math.log(counts[-1] * 1.3)
        ticks = [(ends[0], ""), *((math.log(n), f"{n:,}") for n in counts), (ends[1], "")]
        points = [_interval(math.log(point["judgments"]), point) for point in curve]
        drawn["curve"] = _plot(ticks, _shares(points), points, [(end, 0.5) for end in ends])
    if bands := report.get("calibration"):
        points = [_interval(band["said"], band) for band in bands]
        drawn["calibration"] = _plot(_shares([]), _shares(points), points, [(0.5, 0.5), (1, 1)])
    if length := report.get("length"):
        points = [(steps / STEPS_PER_SECOND, *[worth] * 3) for steps, worth in length["clips"]]
        longest = 10 * math.ceil(max(point[0] for point in points) / 10)
        most = math.ceil(max(abs(point[1]) for point in points)) or 1
        across = [(seconds, f"{seconds:,.0f} s") for seconds in (0, longest / 2, longest)]
        drawn["length"] = _plot(across, [(y, f"{y}") for y in (-most, 0, most)], points, [])
    return drawn


def disputes(model: RewardModel) -> list[tuple[Judgment, float]]:
    """Each with the chance that a fit which had not seen it gave to the rater's answer."""
    chances = {each["judgment"]: each["chance"] for each in model.report.get("disputes", ())}
    found = Judgment.objects.select_related("pair", "rater", "policy_a", "policy_b").in_bulk(
        chances
    )
    return [(found[pk], chance) for pk, chance in chances.items() if pk in found]


def _interval(x: float, share: dict[str, float]) -> tuple[float, float, float, float]:
    return x, share["share"], share["low"], share["high"]


def _shares(points: Sequence[Sequence[float]]) -> Ticks:
    low = 0.5 if all(point[2] >= 0.5 for point in points) else 0
    return [(share, f"{share:.0%}") for share in (low, (low + 1) / 2, 1)]


def _plot(
    across: Ticks,
    up: Ticks,
    points: Sequence[Sequence[float]],
    guide: Sequence[tuple[float, float]],
) -> Plot:
    x, y = _scale(across, LEFT, RIGHT), _scale(up, BOTTOM, TOP)
    return Plot(
        [(x(value), label) for value, label in across if label],
        [(y(value), label) for value, label in up],
        [(x(at), y(value), y(low), y(high)) for at, value, low, high in points],
        [(x(at), y(value)) for at, value in guide],
    )


def _scale(ticks: Ticks, begins: float, ends: float) -> Callable[[float], float]:
    low, high = ticks[0][0], ticks[-1][0]
    return lambda value: round(begins + (ends - begins) * (value - low) / (high - low), 1)
