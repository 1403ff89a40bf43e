"""Says in plain words what the table shows, and no more than it shows."""

from typing import Any

from training.ablation.estimates import Estimate, gap, sign
from training.ablation.plan import FULL, VARIANTS

Row = dict[str, Any]  # of the report


def verdict(full: Row, row: Row, why_not: str) -> tuple[str, str]:
    """A word and a sentence on the part that this row lacks. Both are empty until there is one."""
    if why_not:
        return "does not apply", why_not
    if row["variant"] == FULL or not (row["cells"] and full["cells"]):
        return "", ""
    word, figures = _compare(*((each["success"], each["reward"]) for each in (full, row)))
    part = VARIANTS[row["variant"]].part
    return word, f"{part} {_PREDICATES[word]}. With it, {figures}."


def conclusions(full: Row, flat: Row | None, mark: float) -> list[str]:
    """Whether training improved on the clone, and how soon it matched the best flat agent."""
    if not full["cells"]:
        return []
    before = full["success_before"], full["reward_before"]
    word, figures = _compare((full["success"], full["reward"]), before)
    said = [f"Training the three levels {_PREDICATES[word]}. Against their warm start, {figures}."]
    return said + ([_race(full, flat, mark)] if flat else [])


_PREDICATES = {
    "helps": "helps",
    "hurts": "does not help: it does harm",
    "mixed": "helps by one measure and does harm by the other",
    "no help shown": "does not help measurably",
    "one seed": "cannot be judged from one seed",
}


def _compare(first: tuple[Estimate, ...], second: tuple[Estimate, ...]) -> tuple[str, str]:
    """Each is the success and the reward on unseen seeds."""
    success, reward = map(gap, first, second)
    signs = {sign(success), sign(reward)} - {0}
    if success["seeds"] == 1:
        word = "one seed"
    elif len(signs) == 1:
        word = "helps" if 1 in signs else "hurts"
    else:
        word = "mixed" if signs else "no help shown"
    return word, (
        f"success changes by {_change(success, 100, '+.0f', ' points')} "
        f"and reward by {_change(reward, 1, '+.1f')}"
    )


def _change(difference: Estimate, scale: float, layout: str, unit: str = "") -> str:
    mean = f"{scale * difference['mean']:{layout}}{unit}"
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
    counts = [
        f"{row['steps_to_flat']['mean']:,.0f} steps"
        + (f" in {got} of {len(row['cells'])} seeds" if got < len(row["cells"]) else "")
        for row in (full, flat)
        for got in [row["steps_to_flat"]["seeds"]]
    ]
    said = f"{best} Three levels got there after {counts[0]}, and the flat one after {counts[1]}"
    # A mean that leaves out the seeds that never got there would flatter the ratio.
    if ours["seeds"] < len(full["cells"]):
        return f"{said}."
    return f"{said}: a ratio of {ours['mean'] / theirs['mean']:.2f}."
