"""How far batches have got, and how their policies fared."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from django.db.models import Avg, Count, F, Min, Q, QuerySet

from jobs.models import Job, State
from trajectories.models import Batch, Episode
from worlds.tasks import STEPS_PER_SECOND

TIMED_JOBS = 50  # the latest, from which the time left is estimated
CAUSES_SHOWN = 20


@dataclass
class Progress:
    total: int
    done: int = 0
    queued: int = 0
    running: int = 0
    failed: int = 0
    cancelled: int = 0

    @property
    def waiting(self) -> int:
        return self.queued + self.running

    @property
    def state(self) -> State:
        if self.waiting:
            return State.QUEUED if self.queued == self.total else State.RUNNING
        return State.FAILED if self.failed else State.CANCELLED if self.cancelled else State.DONE


def listed_batches() -> QuerySet[Batch]:
    return Batch.objects.select_related("task", "user").prefetch_related("policies").order_by("-pk")


def progress_of(batches: Iterable[Batch]) -> dict[int, Progress]:
    """By batch, in two queries however many there are."""
    found = {batch.pk: Progress(len(batch.seeds) * len(batch.policies.all())) for batch in batches}
    # Jobs first: an episode that lands between the two queries is then never missed by both.
    unfinished = Job.objects.filter(state__in=set(State) - {State.DONE})
    for pk, state, count in unfinished.values_list("batches", "state").annotate(Count("pk")):
        if pk in found:
            setattr(found[pk], state, count)
    stored = Episode.objects.filter(batch__in=found)
    for pk, count in stored.values_list("batch").annotate(Count("pk")):
        found[pk].done = count
    return found


def seconds_left(batch: Batch, progress: Progress) -> float | None:
    """At the pace of its latest episodes, with as many workers as it has now."""
    if not progress.running:
        return None
    latest = batch.jobs.filter(state=State.DONE).order_by("-pk")[:TIMED_JOBS]
    times = [job.seconds or 0 for job in latest]
    return fmean(times) * (progress.queued / progress.running + 0.5) if times else None


def failures(batch: Batch) -> list[dict[str, Any]]:
    """Each cause, with how many episodes it cost and the first of them."""
    groups = batch.jobs.filter(state=State.FAILED).values("error")
    causes = list(
        groups.annotate(count=Count("pk"), first=Min("pk")).order_by("first")[:CAUSES_SHOWN]
    )
    jobs = Job.objects.in_bulk([cause["first"] for cause in causes])
    names = {policy.pk: policy.name for policy in batch.policies.all()}
    return [
        {
            "cause": cause["error"],
            "episodes": cause["count"],
            "policy": names[jobs[cause["first"]].settings["policy"]],
            "seed": jobs[cause["first"]].settings["seed"],
        }
        for cause in causes
    ]


def outcomes(episodes: QuerySet[Episode], *by: str) -> list[dict[str, Any]]:
    """For each value of the fields: episodes, mean seconds, and the judge's success rate if any."""
    rows = (
        episodes.values(*by)
        .order_by(*by)
        .annotate(
            episodes=Count("pk"),
            seconds=Avg(F("steps")) / STEPS_PER_SECOND,
            judged=Count("success"),
            successes=Count("pk", filter=Q(success=True)),
        )
    )
    return [
        {**row, "success_rate": row["successes"] / row["judged"] if row["judged"] else None}
        for row in rows
    ]
