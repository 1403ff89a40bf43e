"""The viewer's side: each look is one short request, which also keeps the worker publishing."""

from base64 import b64encode
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.urls import reverse

from jobs.kinds import KINDS
from jobs.models import ACTIVE, Job, State
from trajectories.models import Batch, LiveView

WATCHED_FOR = 4.0  # seconds after the last look
_RENEWED_AFTER = 1.0  # so that any number of viewers cost about one write a second


def watchable() -> QuerySet[Job]:
    return Job.objects.filter(kind__in=[name for name, kind in KINDS.items() if kind.watchable])


def watched_within(seconds: float) -> Q:
    """By the database's clock, which all machines share."""
    return Q(watched_at__gt=Now() - timedelta(seconds=seconds))


def playing_in(batch: Batch | int) -> int | None:
    """The job to watch in a batch: the one that started last, or else the next to start."""
    jobs = Job.objects.filter(batches=batch).values_list("pk", flat=True).order_by("pk")
    return jobs.filter(state=State.RUNNING).last() or jobs.filter(state=State.QUEUED).first()


def look_at(job: Job) -> dict[str, Any]:
    seen = {"id": job.pk, "state": job.state, "now": None, "url": None, "next": None}
    if job.active:
        view = _attend(job)
        if view.frame and job.state == State.RUNNING:
            frame = f"data:image/jpeg;base64,{b64encode(view.frame).decode()}"
            return seen | {"now": view.state | {"frame": frame}}
        return seen
    if "batch" not in job.settings:
        return seen | {"url": reverse("jobs:run", args=[job.pk])}
    episode = job.result.get("episode")
    url = episode and reverse("episodes:detail", args=[episode])
    return seen | {"url": url, "next": playing_in(job.settings["batch"])}


def _attend(job: Job) -> LiveView:
    if view := LiveView.objects.filter(watched_within(_RENEWED_AFTER), job=job).first():
        return view
    view, new = LiveView.objects.update_or_create(job=job, defaults={"watched_at": Now()})
    if new:
        LiveView.objects.exclude(job__state__in=ACTIVE).delete()  # what killed workers left
    return view
