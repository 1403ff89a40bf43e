"""What one play of a task leaves behind, whoever played it and in whichever world."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

# Two plays whose scores differ by less than this look equally good to the judge.
TIE_MARGIN = 0.1
FINISH = "finish"  # the option that ends an episode


class Ending(StrEnum):
    FINISHED = "finished"  # the player pressed ESC
    TIME_LIMIT = "time_limit"
    DEATH = "death"
    GOAL = "goal"  # a rewarded task's last milestone was reached


@dataclass(frozen=True)
class OptionSpan:
    """One decision of the planner. It holds until the next span starts."""

    start: int  # step
    option: str
    probabilities: dict[str, float] = field(default_factory=dict)  # empty for a teacher
    manner: tuple[int, ...] = ()  # the bins that the planner chose


@dataclass(frozen=True)
class Verdict:
    """The judge's view, from the world's state. Reward training never reads it."""

    success: bool
    rubric: dict[str, bool]
    measures: dict[str, float]
    scores: np.ndarray  # float32 [steps]; a span's worth is its sum, about 0 to 10 for an episode


@dataclass(frozen=True)
class Playthrough:
    seed: int
    actions: np.ndarray  # ACTION_DTYPE [steps]; action i was taken on seeing frame i
    options: list[OptionSpan]
    ending: Ending
    verdict: Verdict | None  # None where the world has no judge
    milestones: dict[str, int] = field(default_factory=dict)  # the step at which each first came
    blocked: list[int] = field(default_factory=list)  # steps at which an attack was filtered out
