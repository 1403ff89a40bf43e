"""One attempt at a job: the claim, the heartbeat, and writes that only the claim's holder makes."""

import logging
import math
import shutil
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import Error, connection, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from jobs import leftovers
from jobs.kinds import KINDS
from jobs.models import CurvePoint, Job, Run, State
from jobs.outages import (
    DATABASE_ERRORS,
    DISK_FULL,
    LOOK_AGAIN,
    is_full_disk,
    outlast_outage,
    short_of_room,
)
from worlds.errors import UserError

log = logging.getLogger(__name__)

Watcher = Callable[[float, str], None]  # the share done, and what is being done
BEATS_PER_LEASE = 10
PROGRESS_INTERVAL = 0.5  # seconds between writes of progress
INTERRUPTED = "It was interrupted."

in_a_job = ContextVar("in_a_job", default=False)
on_a_worker = ContextVar("on_a_worker", default=False)


class Superseded(Exception):
    """The job was cancelled or given to another attempt, so the one with this token stops."""


class Attempt:
    """What a job's function is given."""

    def __init__(self, job: Job, token: uuid.UUID, watcher: Watcher | None = None) -> None:
        self.job = job
        self.settings: dict[str, Any] = job.settings
        self.token = token
        self._watcher = watcher
        self._reported_at = time.monotonic()
        self._ran_short = False  # of room: what broke then may show only afterwards

    @cached_property
    def run(self) -> Run:
        return Run.objects.get(pk=self.job.pk)

    @cached_property
    def folder(self) -> Path:
        """For this machine's bulky working files. A later attempt here finds them as they were."""
        outlast_outage()
        self._update()
        return leftovers.take_folder(self.job, self.token)

    def latest_snapshot(self) -> Path | None:
        """A local copy of the last snapshot that any attempt finished writing."""
        if not self.job.snapshot or not default_storage.exists(self.job.snapshot):
            return None
        path = self.folder / "latest.snapshot"
        path.unlink(missing_ok=True)  # an earlier copy may still be mapped into memory
        with default_storage.open(self.job.snapshot) as source, path.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        return path

    @contextmanager
    def new_snapshot(self) -> Iterator[Path]:
        """A path to write one file to. It becomes the latest snapshot once the block has ended."""
        path = self.folder / "new.snapshot"
        yield path
        with path.open("rb") as file:
            name = default_storage.save(leftovers.snapshot_name(self.job, self.token), File(file))
        path.unlink()
        with self.writing():
            points = CurvePoint.objects.filter(run_id=self.job.pk).count()
            self._update(snapshot=name, snapshot_points=points)
        previous, self.job.snapshot = self.job.snapshot, name
        if previous:
            default_storage.delete(previous)

    def progress(self, share: float, note: str = "") -> None:
        """Report progress, and stop here if cancelled. Cheap enough to call on every step."""
        if self._watcher:
            self._watcher(share, note)
        now = time.monotonic()
        if now - self._reported_at >= PROGRESS_INTERVAL:
            self._reported_at = now
            self._await_room()
            self._touch(progress=min(max(share, 0.0), 1.0), note=note[:200])

    def log(self, step: int, **values: float) -> None:
        """Add a point to each of the run's named curves."""
        with self.writing():
            CurvePoint.objects.bulk_create(
                CurvePoint(run_id=self.job.pk, name=name, step=step, value=value)
                for name, value in values.items()
                if math.isfinite(value)
            )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that only the job's present attempt can enter. Keep it short."""
        outlast_outage()
        with transaction.atomic():
            self._update()
            yield

    def keep(self, result: dict[str, Any]) -> None:
        """Leave what is done so far in `job.result` for a later attempt, in that work's commit."""
        self._update(result=result)

    def finish(self, result: dict[str, Any]) -> dict[str, Any]:
        """Mark the job done. Inside `writing()`, that and the job's rows are one commit."""
        self._update(
            state=State.DONE, result=result, progress=1.0, note="", error="", finished_at=Now()
        )
        return result

    def hand_back(self) -> None:
        """Queue the job again at no cost to it, for a reason that is not its fault."""
        with suppress(Superseded):
            self._update(state=State.QUEUED, sent_at=None, attempts=F("attempts") - 1)

    def _update(self, **fields: Any) -> None:
        if not self._held().update(heartbeat_at=Now(), **fields):
            raise Superseded(self.token)

    def _held(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, token=self.token, state=State.RUNNING)

    def _touch(self, **fields: Any) -> None:
        """An update that may be missed: an hour's work must not end with a database restart."""
        try:
            self._update(**fields)
        except Error:
            if connection.in_atomic_block:
                raise
            connection.close()

    def _beat(self, stop: threading.Event) -> None:
        with suppress(Superseded):
            while not stop.wait(settings.JOB_LEASE_SECONDS / BEATS_PER_LEASE):
                self._touch()
        connection.close()

    def perform(self) -> None:
        """Run the job's function, and record however it ends."""
        stop = threading.Event()
        threading.Thread(target=self._beat, args=[stop], daemon=True).start()
        outside = in_a_job.set(True)
        try:
            self._perform()
        except (Superseded, KeyboardInterrupt) as interruption:
            if interruption.args != (self.token,):  # Ctrl-C, or the run around this one has ended
                with suppress(Superseded):
                    self._update(state=State.CANCELLED, error=INTERRUPTED, finished_at=Now())
                raise
        finally:
            stop.set()
            in_a_job.reset(outside)
            if self.job.snapshot or "folder" in vars(self):
                with suppress(Error, OSError, UserError):  # the sweep tidies too
                    leftovers.tidy_folders()
                    leftovers.tidy_snapshots()

    def _perform(self) -> None:
        try:
            self._await_room()
            result = import_string(KINDS[self.job.kind].function)(self)
            outlast_outage()
            self.finish(result)
        except Superseded:
            raise
        except Exception as error:
            self._settle(error)

    def _settle(self, error: Exception) -> None:
        """Fail the job, unless the trouble is of a kind that passes."""
        full, database = is_full_disk(error), isinstance(error, DATABASE_ERRORS)
        if not (full or isinstance(error, UserError)):
            log.error("%s failed", self.job, exc_info=error)
        away, patient = outlast_outage(), on_a_worker.get()
        if (database and away) or (patient and (self._ran_short or short_of_room())):
            if connection.vendor == "sqlite":  # it is on that disk too
                self._await_room()
            self.hand_back()
        elif patient and (full or database) and self.job.attempts < settings.JOB_MAX_ATTEMPTS:
            # This costs the attempt, since the job itself may be what fills the disk.
            self._update(state=State.QUEUED, sent_at=None)
        elif isinstance(error, UserError):
            fail(self._held(), str(error))
        else:
            fail(self._held(), DISK_FULL if full else f"{type(error).__name__}: {error}")

    def _await_room(self) -> None:
        """A worker pauses on a full disk. A command goes on: it may be rescuing the data."""
        while on_a_worker.get() and not connection.in_atomic_block and short_of_room():
            self._ran_short = True
            self._touch(note="Waiting for room on the disk")
            time.sleep(LOOK_AGAIN)


def fail(jobs: QuerySet[Job], cause: str) -> None:
    """The one way that jobs fail, so that their kind hears of it even when their worker is dead."""
    for job in jobs:
        with transaction.atomic():
            still = jobs.filter(pk=job.pk)
            failed = still.update(state=State.FAILED, error=cause, finished_at=Now())
            if failed and (kind := KINDS.get(job.kind)) and kind.on_failure:
                import_string(kind.on_failure)(job.settings, cause)


def claim(job_id: int, watcher: Watcher | None = None) -> Attempt | None:
    """Take a queued job. Of any number of callers, one gets it."""
    token = uuid.uuid4()
    with transaction.atomic():
        taken = Job.objects.filter(pk=job_id, state=State.QUEUED).update(
            state=State.RUNNING,
            token=token,
            attempts=F("attempts") + 1,
            progress=0.0,
            started_at=Now(),
            heartbeat_at=Now(),
        )
        if not taken:
            return None
        job = Job.objects.get(pk=job_id)
        # What an earlier attempt logged after its last snapshot will be logged again.
        points = CurvePoint.objects.filter(run_id=job_id)
        kept = points.order_by("pk")[: job.snapshot_points if job.snapshot else 0]
        points.exclude(pk__in=kept.values("pk")).delete()
        return Attempt(job, token, watcher)


def execute(job_id: int, watcher: Watcher | None = None) -> None:
    """Do the job here, unless somebody else has it or has done it."""
    if attempt := claim(job_id, watcher):
        attempt.perform()
