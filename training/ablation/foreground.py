"""Sees an ablation through in this process and a crew, with no server or broker."""

from contextlib import nullcontext

from jobs.attempts import Watcher
from jobs.crew import work_through
from jobs.models import ACTIVE
from training.ablation.forecast import forecast
from training.ablation.models import Ablation, runs_of
from training.ablation.moves import advance
from training.ablation.starting import jobs_of, stop_ablation
from worlds.errors import UserError


def see_through(ablation: Ablation, watcher: Watcher) -> Ablation:
    """Return once it is done. Workers that happen to be running share the work."""
    plan = ablation.plan

    def watch(*_: object) -> None:
        left = forecast(plan, runs_of(plan))
        watcher(left.progress, f"{left.done} of {left.runs} runs")

    try:
        while (ablation := advance(ablation.pk)).running:
            from agent.threads import one_thread

            due = list(jobs_of(ablation).filter(state__in=ACTIVE).values_list("pk", flat=True))
            with one_thread() if len(due) > 1 else nullcontext():  # each core has a process
                work_through({"pk__in": due}, watch)
    except KeyboardInterrupt:
        stop_ablation(ablation)
        raise
    if ablation.state != Ablation.State.DONE:
        cause = ablation.error or f"{ablation} was stopped."
        raise UserError(f"{cause} Its finished runs are kept: run the same command to go on.")
    return ablation
