"""An ablation's table and curves as JSON, from the cells that are finished."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from jobs.models import Run, State
from training.ablation.estimates import Estimate, estimate, success
from training.ablation.grid import cells_of
from training.ablation.plan import FULL, VARIANTS, Goal, Plan
from training.ablation.verdicts import Row, conclusions, verdict
from training.algorithms.rewarded.curve import RECENT

_ROUNDING = 1e-9  # by which a mean of equal rewards may exceed them


@dataclass(frozen=True)
class Finished:
    """One seed of one variant on one task."""

    seed: int
    before: Run
    training: Run
    after: Run

    @property
    def learning(self) -> dict[str, Any]:
        learning: dict[str, Any] = self.training.result["learning"]
        return learning

    def steps_to(self, reward: float) -> int | None:
        """The first episodes to end are the lucky ones, so a point needs several behind it."""
        fewest = max(min(RECENT // 2, self.learning["episodes"]), 1)
        settled = (point for point in self.learning["points"] if point["episodes"] >= fewest)
        return next(
            (point["steps"] for point in settled if point["return"] >= reward - _ROUNDING), None
        )


def report_of(plan: Plan, runs: Mapping[str, Run]) -> dict[str, Any]:
    finished: defaultdict[Goal, defaultdict[str, list[Finished]]]
    finished = defaultdict(lambda: defaultdict(list))
    for cell in cells_of(plan):
        keys = [step.key for step in (cell.before, cell.training, cell.after)]
        if all(key in runs and runs[key].state == State.DONE for key in keys):
            finished[cell.goal][cell.variant].append(
                Finished(cell.seed, *map(runs.__getitem__, keys))
            )
    return {"world": "voxel", "tasks": [_table(plan, goal, finished[goal]) for goal in plan.goals]}


def _table(plan: Plan, goal: Goal, finished: Mapping[str, list[Finished]]) -> dict[str, Any]:
    rows = {name: _row(plan, name, finished.get(name, [])) for name in plan.variants}
    flats = [name for name in finished if VARIANTS[name].levels == 1]
    best = max(flats, key=lambda name: _merit(rows[name]), default=None)
    mark = fmean(each.learning["points"][-1]["return"] for each in finished[best]) if best else 0
    for name, cells in finished.items():
        reached = [each.steps_to(mark) for each in cells] if mark else []
        rows[name]["steps_to_flat"] = _steps(reached, plan.steps)
    for name, row in rows.items():
        row["verdict"], row["sentence"] = verdict(rows[FULL], row, plan.why_not(name))
    return {
        "task": str(goal),
        "title": goal.title,
        "episode_steps": goal.spec.max_steps,
        "best_flat": best,
        "flat_reward": mark if best else None,
        "conclusions": conclusions(rows[FULL], rows[best] if best else None, mark),
        "rows": list(rows.values()),
    }


def _row(plan: Plan, name: str, cells: Sequence[Finished]) -> Row:
    variant = VARIANTS[name]
    row: Row = {"variant": name, "label": variant.label, "group": variant.group}
    row["part"] = variant.part
    row["cells"] = [
        {
            "seed": each.seed,
            "policy": each.training.result["policy"],
            "run": each.training.pk,
            "evaluation": each.after.pk,
            "success": each.after.result["success_rate"],
            "reward_before": each.before.result["mean_reward"],
            "reward": each.after.result["mean_reward"],
            "reward_area": each.learning["return_area"],
        }
        for each in cells
    ]
    if not cells:
        return row
    learned = [each.learning for each in cells]
    before, after = [each.before.result for each in cells], [each.after.result for each in cells]
    return row | {
        "success_before": _success(before),
        "success": _success(after),
        "reward_before": estimate([result["mean_reward"] for result in before]),
        "reward": estimate([result["mean_reward"] for result in after]),
        "first_success": _steps([each["first_success"] for each in learned], plan.steps),
        "area": estimate([each["area"] for each in learned], most=1.0),
        "reward_area": estimate([each["return_area"] for each in learned]),
        "curves": {"success": _band(learned, "success"), "reward": _band(learned, "return")},
    }


def _success(results: Sequence[dict[str, Any]]) -> Estimate:
    episodes = sum(result["episodes"] for result in results)
    return success([result["success_rate"] for result in results], episodes)


def _steps(counts: Sequence[int | None], budget: int) -> Estimate | None:
    """Of the seeds that got there."""
    reached = [count for count in counts if count is not None]
    return estimate(reached, most=budget) if reached else None


def _band(learned: Sequence[dict[str, Any]], measure: str) -> list[list[float]]:
    """[steps, least, mean, most] over the seeds, from when each has finished an episode."""
    band = []
    for points in zip(*(each["points"] for each in learned), strict=True):
        if all(point["episodes"] for point in points):
            values = [point[measure] for point in points]
            band.append([points[0]["steps"], min(values), round(fmean(values), 4), max(values)])
    return band


def _merit(row: Row) -> tuple[float, float]:
    return row["success"]["mean"], row["reward"]["mean"]
