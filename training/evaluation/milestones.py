"""When episodes of a rewarded task reached each milestone, and where the others stalled."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from raters.statistics.binomial import binomial_interval
from training.evaluation.outcomes import Outcome


def milestone_table(names: Sequence[str], played: Sequence[Outcome]) -> list[dict[str, Any]]:
    """In the order that they usually came, which need not be the order of their rewards.

    A gap is the steps since whichever milestone came before in that episode, so none is negative.
    """
    steps, gaps, places = defaultdict(list), defaultdict(list), defaultdict(list)
    for outcome in played:
        before = 0
        for place, name in enumerate(_in_order(outcome, names)):
            step = outcome.milestones[name]
            steps[name].append(step)
            gaps[name].append(step - before)
            places[name].append(place)
            before = step
    return [
        {
            "name": name,
            "reached": len(steps[name]),
            "rate": len(steps[name]) / len(played) if played else None,
            "interval": binomial_interval(len(steps[name]), len(played)),
            "steps": spread(steps[name]),
            "mean_gap": fmean(gaps[name]) if gaps[name] else None,
        }
        for name in sorted(names, key=lambda name: fmean(places[name] or [len(names)]))
    ]


def steps_to_goal(played: Sequence[Outcome]) -> dict[str, float] | None:
    return spread([outcome.steps for outcome in played if outcome.success])


def stalls(names: Sequence[str], played: Sequence[Outcome]) -> list[dict[str, Any]]:
    """The failures by the last milestone that they reached, which is None if they had none."""
    endings: dict[str | None, Counter[str]] = defaultdict(Counter)
    for outcome in played:
        if not outcome.success:
            endings[[None, *_in_order(outcome, names)][-1]][outcome.ending] += 1
    return [
        {"after": name, "episodes": endings[name].total(), "deaths": endings[name]["death"]}
        for name in (None, *names)
        if name in endings
    ]


def spread(values: Sequence[float]) -> dict[str, float] | None:
    if not values:
        return None
    marks = np.percentile(values, (0, 25, 50, 75, 100)).tolist()
    names = ("least", "lower_quartile", "median", "upper_quartile", "most")
    return dict(zip(names, marks, strict=True)) | {"mean": fmean(values)}


def _in_order(outcome: Outcome, names: Sequence[str]) -> list[str]:
    reached = (name for name in names if name in outcome.milestones)
    return sorted(reached, key=outcome.milestones.__getitem__)
