"""The scheduler's sign of life, kept beside the workers', and whether either is on this machine."""

import os
import socket
from contextlib import suppress

from django.db import DatabaseError
from django.db.models.functions import Now

from jobs.models import Worker
from jobs.outages import DATABASE_ERRORS
from jobs.recovery import live_workers
from worlds.errors import UserError

SCHEDULER = "scheduler"


def note_scheduler() -> None:
    with suppress(*DATABASE_ERRORS):  # the sweep reports an outage, and connects again
        name = f"{socket.gethostname()}:{os.getpid()}"
        Worker.objects.update_or_create(name=name, queue=SCHEDULER, defaults={"seen_at": Now()})


def alive_here(queue: str) -> int:
    here = live_workers().filter(queue=queue, name__startswith=f"{socket.gethostname()}:")
    try:
        return here.count()
    except DatabaseError as error:
        raise UserError(f"Cannot ask the database: {str(error).splitlines()[0]}") from error
