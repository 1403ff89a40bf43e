"""A worker: what it takes up next, its sign of life, and the handing back of its job."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from django.conf import settings
from django.db import Error, connection
from django.db.models.functions import Now

from jobs.attempts import BEATS_PER_LEASE, Attempt, claim, on_a_worker
from jobs.leftovers import tidy_folders
from jobs.models import Job, State, Worker
from jobs.outages import LOOK_AGAIN, outlast_outage, short_of_room

log = logging.getLogger(__name__)


class Presence:
    def __init__(self) -> None:
        self.leaving = threading.Event()
        self.queues: Sequence[str] = ()
        self._attempt: Attempt | None = None
        self._idle_since: float | None = time.monotonic()

    def execute(self, job_id: int) -> None:
        """Jobs that lost their worker come first: their new messages are at the queue's end."""
        self._idle_since, elsewhere = None, on_a_worker.set(True)
        begun = Job.objects.filter(
            state=State.QUEUED, queue__in=self.queues, started_at__isnull=False, nested=False
        )
        try:
            while self._ready() and (again := begun.values_list("pk", flat=True).first()):
                self._perform(again)
            self._perform(job_id)
        finally:
            self._idle_since = time.monotonic()
            on_a_worker.reset(elsewhere)

    def _ready(self) -> bool:
        """Wait until work could be done here. False if the worker is told to stop first."""
        if short_of_room():
            log.warning("The disk is nearly full, so this worker waits for room.")
        while short_of_room() and not self.leaving.is_set():
            time.sleep(LOOK_AGAIN)
        outlast_outage()
        return not self.leaving.is_set()

    def _perform(self, job_id: int) -> None:
        try:
            self._attempt = claim(job_id)
            if self._attempt and self.leaving.is_set():
                self._attempt.hand_back()
            elif self._attempt:
                self._attempt.perform()
        finally:
            self._attempt = None

    def keep(self, name: str) -> None:
        """Runs in a thread until `leaving` is set."""
        interval = settings.JOB_LEASE_SECONDS / BEATS_PER_LEASE
        while not self.leaving.is_set():
            since = self._idle_since
            idle = since is not None and time.monotonic() - since > interval
            try:
                sign = {"seen_at": Now(), "idle": idle, "short_of_room": short_of_room()}
                Worker.objects.bulk_create(
                    [Worker(name=name, queue=queue, **sign) for queue in self.queues],
                    update_conflicts=True,
                    unique_fields=["name", "queue"],
                    update_fields=list(sign),
                )
                tidy_folders()
            except (Error, OSError):
                connection.close()
            self.leaving.wait(interval)
        with suppress(Error):  # then the job lapses instead
            if attempt := self._attempt:
                attempt.hand_back()
            Worker.objects.filter(name=name).delete()
