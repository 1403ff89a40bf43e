"""What Celery runs. Each worker is one process with one job at a time: the solo pool."""

import os
import socket
import threading
from typing import Any

from celery import shared_task, signals
from django.db import close_old_connections

from jobs.leftovers import tidy_snapshots
from jobs.presence import Presence
from jobs.recovery import Sweeper
from jobs.scratch import adopt_scratch_folder

_presence = Presence()
_sweeper = Sweeper()


@shared_task(name="jobs.execute")
def execute(job_id: int) -> None:
    close_old_connections()
    _presence.execute(job_id)


@shared_task(name="jobs.sweep")
def sweep() -> None:
    close_old_connections()
    _sweeper.sweep()


@shared_task(name="jobs.tidy")
def tidy() -> None:
    close_old_connections()
    tidy_snapshots()


@signals.worker_init.connect
def move_in(**_: Any) -> None:
    adopt_scratch_folder()


@signals.worker_ready.connect
def arrive(sender: Any, **_: Any) -> None:
    name = f"{socket.gethostname()}:{os.getpid()}"
    _presence.queues = list(sender.app.amqp.queues.consume_from)
    threading.Thread(target=_presence.keep, args=[name], daemon=True).start()


@signals.worker_shutting_down.connect
def leave(**_: Any) -> None:
    _presence.leaving.set()
