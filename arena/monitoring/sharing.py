"""Whether a worker has the same storage as the scheduler. If not, its files would be lost."""

from contextlib import suppress
from functools import cache

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DatabaseError
from django.db.migrations.recorder import MigrationRecorder

from arena.monitoring.pulse import SCHEDULER
from jobs.recovery import live_workers
from trajectories.files import address
from worlds.errors import UserError


@cache  # only success is remembered
def mark_storage() -> None:
    """The scheduler does this before it shows any life."""
    if not default_storage.exists(mark := _mark()):
        default_storage.save(mark, ContentFile(b""))


def check_storage_is_shared() -> None:
    with suppress(DatabaseError):  # a worker outwaits an outage
        if live_workers().filter(queue=SCHEDULER).exists() and not default_storage.exists(_mark()):
            raise UserError(
                f"This worker would keep its videos in {address('videos')}, which the scheduler "
                "does not share. Give both the same ARENA_STORAGE, or mount the same folder."
            )


def _mark() -> str:
    """An empty file, named for the moment when the database was made."""
    made = MigrationRecorder.Migration.objects.earliest("pk").applied
    return f"installs/{made:%Y%m%d%H%M%S%f}"
