"""Finding the unfinished run that a command repeats, and taking it over."""

import time
from typing import Any

from django.db.models.functions import Now

from jobs.leftovers import unfinished
from jobs.models import Job, Run, State, ago
from worlds.errors import UserError

SILENCE = 1 / 3  # of a lease: three missed heartbeats


def take_over(kind: str, settings: dict[str, Any], seed: int, nested: bool) -> Run | None:
    """The latest unfinished run with these settings and seed, queued for the caller to do."""
    alike = Run.objects.filter(pk__in=unfinished().filter(kind=kind), seed=seed).order_by("-pk")
    run = next((each for each in alike if each.settings == settings), None)
    if run is None:
        return None
    row = Job.objects.filter(pk=run.pk)
    # Only silence tells a killed attempt from a live one.
    # Not an equality: SQLite compares times as text, and its own clock writes fewer digits.
    unchanged = row.filter(state=State.RUNNING, heartbeat_at__lte=run.heartbeat_at or Now())
    while unchanged.filter(heartbeat_at__gte=ago(SILENCE)).exists():
        time.sleep(0.2)
    free = unchanged | row.exclude(state__in=(State.RUNNING, State.DONE))
    afresh = {"attempts": 0, "error": "", "started_at": None, "finished_at": None}
    if not free.update(state=State.QUEUED, sent_at=Now(), nested=nested, **afresh):
        raise UserError(f"Run {run.pk} is doing the same thing. Follow it on the Runs page.")
    return run
