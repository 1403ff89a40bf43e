"""Doing a set of queued jobs in the foreground, on all cores, with no server or broker."""

import json
import os
import time
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from jobs import tether
from jobs.attempts import PROGRESS_INTERVAL, Watcher, execute
from jobs.models import ACTIVE, Job, State
from jobs.queueing import cancel
from jobs.recovery import take_back_lapsed

# Where there is a process for each core, more threads only get in each other's way.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def work_through(
    lookup: dict[str, Any], watcher: Watcher | None = None, at_once: int | None = None
) -> None:
    """Return when every job that matches has ended. An interruption cancels the rest."""
    jobs = Job.objects.filter(**lookup)
    total, reported_at = jobs.count(), 0.0

    def report(*_: Any) -> None:
        nonlocal reported_at
        if watcher and time.monotonic() - reported_at >= PROGRESS_INTERVAL:
            reported_at, ended = time.monotonic(), jobs.exclude(state__in=ACTIVE).count()
            watcher(ended / total, f"{ended} of {total}")

    # Other processes cannot see the rows of an open transaction.
    others = 0 if connection.in_atomic_block else min(at_once or cores(), total) - 1
    crew = [
        tether.start("django", "join_crew", json.dumps(lookup), **ONE_THREAD) for _ in range(others)
    ]
    try:
        drain(jobs, report)
        while jobs.filter(state__in=ACTIVE).exists():
            time.sleep(0.1)
            report()
            take_back_lapsed(jobs)
            drain(jobs, report)
    except BaseException:
        cancel(jobs)
        raise
    finally:
        tether.stop(crew)


def drain(jobs: QuerySet[Job], watcher: Watcher | None = None) -> None:
    """Do the queued ones, oldest first, beside whoever else is doing the same."""
    queued = jobs.filter(state=State.QUEUED).order_by("pk").values_list("pk", flat=True)
    while (job_id := queued.first()) is not None:
        execute(job_id, watcher)
