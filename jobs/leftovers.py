"""What a run keeps between attempts, a snapshot in storage and a local folder, and their end."""

import shutil
import uuid
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from jobs.models import ACTIVE, Job, State

SNAPSHOTS = "snapshots"
KEPT_FOR = timedelta(days=7)  # after an interruption or a failure


def unfinished() -> QuerySet[Job]:
    """Active, or lately stopped with a cause. A job that somebody cancelled has none."""
    stopped = Q(finished_at__gte=Now() - KEPT_FOR) & ~Q(error="")
    return Job.objects.filter(
        Q(state__in=ACTIVE) | Q(stopped, state__in=(State.FAILED, State.CANCELLED))
    )


def snapshot_name(job: Job, token: uuid.UUID) -> str:
    return f"{SNAPSHOTS}/{job.pk}-{token.hex}-{uuid.uuid4().hex[:8]}"


def take_folder(job: Job, token: uuid.UUID) -> Path:
    """An earlier attempt's folder is renamed, so that if it only stalled, its paths are dead."""
    # The time tells this job from one of the same number in a database that was since replaced.
    stem = f"{job.pk}-{job.created_at:%Y%m%d%H%M%S%f}"
    folder = _folders() / f"{stem}-{token.hex}"
    if earlier := next(_folders().glob(f"{stem}-*"), None):
        earlier.rename(folder)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def tidy_folders() -> None:
    """Remove this machine's folders that no run will want. A failure may have been a full disk."""
    folders = list(_folders().glob("[0-9]*-*"))
    wanted = unfinished().exclude(state=State.FAILED).filter(pk__in=[_job(f.name) for f in folders])
    kept = set(wanted.values_list("pk", flat=True))
    for folder in folders:
        if _job(folder.name) not in kept:
            shutil.rmtree(folder, ignore_errors=True)


def tidy_snapshots() -> None:
    """Remove those that no run will want, and what a killed attempt wrote and never recorded."""
    names: list[str] = []
    with suppress(FileNotFoundError):
        names = default_storage.listdir(SNAPSHOTS)[1]
    names = [name for name in names if name.partition("-")[0].isdecimal()]
    jobs = unfinished().only("snapshot", "token").in_bulk(map(_job, names))
    for name in names:
        job, path = jobs.get(_job(name)), f"{SNAPSHOTS}/{name}"
        if job is None:
            Job.objects.filter(pk=_job(name), snapshot=path).update(snapshot="")
        elif path == job.snapshot or (job.token and job.token.hex in name):
            continue
        default_storage.delete(path)


def _folders() -> Path:
    return Path(settings.ARENA_HOME, "work")


def _job(name: str) -> int:
    return int(name.partition("-")[0])
