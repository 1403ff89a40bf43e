"""A worker's sign of life, and the handing back of its job when it is told to stop."""

import threading
import time
from collections.abc import Sequence

from django.conf import settings
from django.db import connection
from django.db.models.functions import Now

from jobs.attempts import BEATS_PER_LEASE, DATABASE_ERRORS, Attempt, claim
from jobs.models import Worker


class Presence:
    def __init__(self) -> None:
        self.leaving = threading.Event()
        self._attempt: Attempt | None = None
        self._idle_since: float | None = time.monotonic()

    def execute(self, job_id: int) -> None:
        self._idle_since = None
        try:
            self._attempt = claim(job_id)
            if self._attempt and self.leaving.is_set():
                self._attempt.hand_back()
            elif self._attempt:
                self._attempt.perform()
        finally:
            self._attempt, self._idle_since = None, time.monotonic()

    def keep(self, name: str, queues: Sequence[str]) -> None:
        """Runs in a thread until `leaving` is set."""
        interval = settings.JOB_LEASE_SECONDS / BEATS_PER_LEASE
        while not self.leaving.is_set():
            since = self._idle_since
            idle = since is not None and time.monotonic() - since > interval
            try:
                Worker.objects.bulk_create(
                    [Worker(name=name, queue=queue, seen_at=Now(), idle=idle) for queue in queues],
                    update_conflicts=True,
                    unique_fields=["name", "queue"],
                    update_fields=["seen_at", "idle"],
                )
            except DATABASE_ERRORS:
                connection.close()
            self.leaving.wait(interval)
        if attempt := self._attempt:
            attempt.hand_back()
        Worker.objects.filter(name=name).delete()
