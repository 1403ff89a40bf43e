"""How a run's own episodes went, by the world steps that it had spent. Loads no torch."""

from bisect import bisect_right
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple

POINTS = 50
RECENT = 20  # episodes behind each point


class Outcome(NamedTuple):
    ended_at: int  # world steps of the run, in all its episodes
    success: bool
    reward: float  # the task's own, summed
    steps: int


@dataclass
class LearningCurve:
    outcomes: list[Outcome] = field(default_factory=list)  # in the order that they ended

    def at(self, steps: int) -> dict[str, float]:
        """The means of the latest episodes that had ended by then. Before the first, zeros."""
        ended = bisect_right(self.outcomes, steps, key=lambda outcome: outcome.ended_at)
        recent = self.outcomes[max(ended - RECENT, 0) : ended] or [Outcome(0, False, 0.0, 0)]
        return {
            "steps": steps,
            "episodes": ended,
            "success": fmean(outcome.success for outcome in recent),
            "return": fmean(outcome.reward for outcome in recent),
            "episode_steps": fmean(outcome.steps for outcome in recent),
        }

    def summary(self, steps: int) -> dict[str, Any]:
        """A run's `result["learning"]`. Areas are mean heights, so that of success is in 0..1."""
        marks = sorted({steps * point // POINTS for point in range(1, POINTS + 1)})
        points = [self.at(mark) for mark in marks]
        successes = (outcome.ended_at for outcome in self.outcomes if outcome.success)
        return {
            "steps": steps,
            "episodes": len(self.outcomes),
            "first_success": next(successes, None),
            "area": fmean(point["success"] for point in points),
            "return_area": fmean(point["return"] for point in points),
            "points": points,
        }
