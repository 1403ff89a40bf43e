"""A description of episodes, laid out for the bars and the grid of its page."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from worlds.tasks import STEPS_PER_SECOND

GRID_KEYS = 12  # the most held; the API has every pair
SHADES = 4


def description_charts(description: dict[str, Any]) -> dict[str, Any]:
    steps, lengths = description["steps"], description["lengths"]
    held = sorted(description["presses"].items(), key=lambda item: -item[1])
    correlations = description["correlations"]
    keys = [key for key, _ in held if key in correlations][:GRID_KEYS]
    seconds = lengths["bin_steps"] // STEPS_PER_SECOND
    spans = [f"{n * seconds:,} to {(n + 1) * seconds:,} s" for n in range(len(lengths["counts"]))]
    edges = [f"{edge:.1f}" for edge in description["camera_edges"]]
    sizes = [*(f"{low} to {high}°" for low, high in pairwise(edges)), f"over {edges[-1]}°"]

    def turns(axis: str, less: str, more: str) -> list[dict[str, Any]]:
        labels = [*(f"{less} {size}" for size in sizes[::-1]), "about still"]
        labels += [f"{more} {size}" for size in sizes]
        return _bars(labels, description["camera"][axis]["counts"], steps)

    return {
        "keys": _bars([key for key, n in held if n], [n for _, n in held if n], steps),
        "unused": [key for key, n in held if not n],
        "endings": [(name.replace("_", " "), n) for name, n in description["endings"].items()],
        "lengths": _bars(spans, lengths["counts"], description["episodes"]),
        "median_seconds": lengths["median"] / STEPS_PER_SECOND,
        "total_seconds": lengths["total"] / STEPS_PER_SECOND,
        "idle": description["idle_steps"] / steps if steps else None,
        "pitch": turns("pitch", "up", "down"),
        "yaw": turns("yaw", "left", "right"),
        "grid": {a: [_cell(correlations[a][b]) if a != b else None for b in keys] for a in keys},
    }


def _bars(labels: Sequence[str], counts: Sequence[int], total: int) -> list[dict[str, Any]]:
    return [
        {"label": label, "count": count, "most": max(counts), "percent": 100 * count / (total or 1)}
        for label, count in zip(labels, counts, strict=True)
    ]


def _cell(value: float) -> dict[str, Any]:
    # Keys are seldom strongly correlated, so the shades are spent on small values.
    shade = round(abs(value) ** 0.5 * SHADES) if abs(value) >= 0.05 else 0
    return {"value": value, "shade": f"{'with' if value > 0 else 'against'}-{shade}"}
