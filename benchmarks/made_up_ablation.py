"""A finished ablation with made-up results, for timing and testing its page."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.utils import timezone

from jobs.models import Run, State
from training.ablation.grid import Cell, cells_of, steps_of
from training.ablation.models import Ablation, SharedRun, runs_of
from training.ablation.moves import advance
from training.ablation.plan import Plan
from training.algorithms.rewarded.curve import LearningCurve, Outcome
from worlds.seeds import parse_seeds

_EPISODES = 1_000  # of each training


def ablation_of(plan: Plan, skill: Callable[[Cell], float]) -> Ablation:
    """Each cell's reward rises in a line, until it is the share `skill` of 64."""
    results: dict[str, dict[str, Any]] = {}
    for cell in cells_of(plan):
        reached = skill(cell)
        shares = [reached * (n + 1) / _EPISODES for n in range(_EPISODES)]
        outcomes = [
            Outcome(plan.steps * n // _EPISODES, n % 20 < 20 * share - 1, 64 * share, 100)
            for n, share in enumerate(shares, 1)
        ]
        learning = LearningCurve(outcomes).summary(plan.steps)
        results[cell.training.key] = {"policy": cell.training.name, "learning": learning}
        episodes = len(parse_seeds(plan.unseen))
        for step, share in ((cell.before, 0.0), (cell.after, reached)):
            results[step.key] = {"episodes": episodes, "success_rate": share}
            results[step.key]["mean_reward"] = 64 * share
    kept, now = runs_of(plan), timezone.now()
    done = {"state": State.DONE, "progress": 1.0, "started_at": now, "finished_at": now}
    for step in steps_of(plan):
        if step.key not in kept:
            run = Run.objects.create(kind=step.kind, result=results.get(step.key, {}), **done)
            SharedRun.objects.create(key=step.key, run=run, work=1)
    return advance(Ablation.objects.create(asked=asdict(plan)).pk)
