"""How a policy uses its options and goals: for how long, how few at a time, and how many kinds."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from statistics import fmean
from typing import Any

import numpy as np

from agent.goals import GOAL, GOAL_STEPS, achieved_goals
from worlds.playthrough import Playthrough
from worlds.tasks import STEPS_PER_SECOND


def effective_number(counts: Iterable[float]) -> float:
    """How many equally common kinds would be as varied: the exponential of the entropy."""
    present = [count for count in counts if count]
    total = sum(present)
    return math.exp(-sum(count / total * math.log(count / total) for count in present))


class OptionUse:
    def __init__(self) -> None:
        self._steps: Counter[str] = Counter()
        self._starts: Counter[str] = Counter()
        self._offered: set[str] = set()
        self._in_use: list[float] = []  # the effective number of options in each episode
        self._goals: Counter[int] = Counter()

    def add(self, played: Playthrough) -> None:
        bins = GOAL.bins(achieved_goals(played.actions)[::GOAL_STEPS])
        self._goals.update(np.ravel_multi_index(tuple(bins.T), GOAL.sizes).tolist())
        # An option that is chosen again goes on, so that is one use of it.
        uses = [next(spans) for _, spans in groupby(played.options, lambda span: span.option)]
        if not uses:
            return
        steps: Counter[str] = Counter()
        ends = [*(span.start for span in uses[1:]), len(played.actions)]
        for span, end in zip(uses, ends, strict=True):
            steps[span.option] += end - span.start
            self._starts[span.option] += 1
            self._offered.update(span.probabilities, [span.option])
        self._steps += steps
        self._in_use.append(effective_number(steps.values()))

    def summary(self) -> dict[str, Any] | None:
        """Goals are read from the actions, so a policy with no options has those too."""
        if not self._goals:
            return None
        goals = {"goals": len(self._goals), "goal_variety": effective_number(self._goals.values())}
        if len(self._offered) < 2:
            return goals | {"each": []}
        total, in_use = self._steps.total(), fmean(self._in_use)
        return goals | {
            "offered": len(self._offered),
            "in_use": in_use,
            "sparsity": (len(self._offered) - in_use) / (len(self._offered) - 1),
            "mean_seconds": total / self._starts.total() / STEPS_PER_SECOND,
            "each": [
                {
                    "option": name,
                    "share": steps / total,
                    "uses_an_episode": self._starts[name] / len(self._in_use),
                    "mean_seconds": steps / self._starts[name] / STEPS_PER_SECOND,
                }
                for name, steps in self._steps.most_common()
            ],
            "unused": sorted(self._offered - self._steps.keys()),
        }
