"""Says in plain words what the table shows, and no more than it shows."""

import math
from typing import Any

from training.ablation.estimates import Estimate, estimate, gap, sign
from training.ablation.plan import FULL

Row = dict[str, Any]  # of the report
_PREDICATES = {
    "helps": "helps",
    "hurts": "does not help: it does harm",
    "mixed": "helps by one measure and does harm by another",
    "no help shown": "does not help measurably",
    "one seed": "cannot be judged from one seed",
}
# The measures that a verdict rests on: how each is called, scaled and written.
_MEASURES = {
    "success": ("success", 100, "+z.0f", " points"),
    "reward": ("reward", 1, "+z.1f", ""),
    "reward_area": ("mean reward in training", 1, "+z.1f", ""),
}


def verdict(full: Row, row: Row, why_not: str) -> tuple[str, str]:
    """A word and a sentence on the part that this row lacks. Both are empty until there is one."""
    if why_not:
        return "does not apply", why_not
    if row["variant"] == FULL or not (row["cells"] and full["cells"]):
        return "", ""
    word, figures = _judge({name: _gain(full, name, row, name) for name in _MEASURES})
    return word, f"{row['part']} {_PREDICATES[word]}. With it: {figures}."


def conclusions(full: Row, flat: Row | None, mark: float) -> list[str]:
    """Whether training improved on the clone, and how soon it matched the best flat agent."""
    if not full["cells"]:
        return []
    gains = {name: _gain(full, name, full, f"{name}_before") for name in ("success", "reward")}
    word, figures = _judge(gains)
    said = [f"Training the three levels {_PREDICATES[word]}. Against their warm start: {figures}."]
    return said + ([_race(full, flat, mark)] if flat else [])


def _gain(row: Row, measure: str, other: Row, theirs: str) -> Estimate:
    """Rewards are paired by training seed, whose clone decides most of them."""
    others = {cell["seed"]: cell for cell in other["cells"]}
    both = [(cell, others[cell["seed"]]) for cell in row["cells"] if cell["seed"] in others]
    if measure == "success" or not both:
        return gap(row[measure], other[theirs])
    return estimate([ours[measure] - its[theirs] for ours, its in both], least=-math.inf)


def _judge(gains: dict[str, Estimate]) -> tuple[str, str]:
    signs = set(map(sign, gains.values())) - {0}
    if gains["success"]["seeds"] == 1:
        word = "one seed"
    elif len(signs) == 1:
        word = "helps" if 1 in signs else "hurts"
    else:
        word = "mixed" if signs else "no help shown"
    return word, ", ".join(_change(gain, *_MEASURES[name]) for name, gain in gains.items())


def _change(difference: Estimate, name: str, scale: float, layout: str, unit: str) -> str:
    mean = f"{name} {scale * difference['mean']:{layout}}{unit}"
    if difference["low"] is None or difference["high"] is None:
        return mean
    return f"{mean} ({scale * difference['low']:{layout}} to {scale * difference['high']:{layout}})"


def _race(full: Row, flat: Row, mark: float) -> str:
    best = f"The best flat agent ({flat['label'].removeprefix('Flat, ')})"
    if not mark:
        return f"{best} ended with no reward, so there is nothing to match."
    best += f" ended at a reward of {mark:.1f} in its own episodes."
    ours, theirs = full["steps_to_flat"], flat["steps_to_flat"]
    if ours is None:
        return f"{best} Three levels never got there."
    said = f"{best} Three levels got there after {_after(full)}, and it after {_after(flat)}"
    # A mean that leaves out the seeds that never got there would flatter the ratio.
    if ours["seeds"] < len(full["cells"]):
        return f"{said}."
    return f"{said}: a ratio of {ours['mean'] / theirs['mean']:.2f}."


def _after(row: Row) -> str:
    steps, seeds = row["steps_to_flat"], len(row["cells"])
    some = f" in {steps['seeds']} of {seeds} seeds" if steps["seeds"] < seeds else ""
    return f"{steps['mean']:,.0f} steps{some}"
