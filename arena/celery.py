"""The Celery app of the workers and the scheduler."""

import os
from typing import Any

from celery import Celery
from celery.beat import ScheduleEntry, Scheduler
from django.conf import settings
from kombu import Queue

from jobs.kinds import QUEUES

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "arena.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # they import every view, which no worker needs

SWEEPS_PER_LEASE = 15


class InlineScheduler(Scheduler):
    """Runs its tasks itself, so that the sweep waits for no queue and outlives the broker."""

    producer = None

    def apply_entry(self, entry: ScheduleEntry, producer: Any = None) -> None:
        self.app.tasks[entry.task].apply()


app = Celery("arena", include=["jobs.tasks"])
app.conf.update(
    broker_url=settings.BROKER_URL,
    broker_connection_max_retries=None,
    # The job row is the truth, so a message is acknowledged at once and may be lost or doubled.
    task_ignore_result=True,
    task_queues=[Queue(name, routing_key=name) for name in QUEUES],
    task_default_queue="default",
    worker_pool="solo",
    worker_concurrency=1,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    beat_scheduler="arena.celery:InlineScheduler",
    beat_schedule={
        "sweep": {"task": "jobs.sweep", "schedule": settings.JOB_LEASE_SECONDS / SWEEPS_PER_LEASE}
    },
)

if settings.BROKER_URL.startswith("sqla+"):
    from kombu.transport.sqlalchemy import Transport
    from sqlalchemy import Engine, event

    Transport.polling_interval = 0.25

    @event.listens_for(Engine, "connect")
    def skip_flushing(connection: Any, _: Any) -> None:
        connection.execute("PRAGMA synchronous=OFF")  # the launcher starts each run on a new file
