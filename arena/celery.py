"""The Celery app of the workers and the scheduler."""

import os
import ssl
from typing import Any

from celery import Celery, signals
from celery.beat import ScheduleEntry, Scheduler
from django.conf import settings
from kombu import Queue

from jobs.kinds import QUEUES

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "arena.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # they import every view, which no worker needs

SWEEPS_PER_LEASE = 15
EMBEDDED = settings.BROKER_URL.startswith("sqla+")


class InlineScheduler(Scheduler):
    """Runs its tasks itself, so that the sweep waits for no queue and outlives the broker."""

    producer = None

    def apply_entry(self, entry: ScheduleEntry, producer: Any = None) -> None:
        self.app.tasks[entry.task].apply()


app = Celery(
    "arena",
    include=[
        *("arena.monitoring.tasks", "jobs.tasks", "rewardmodel.tasks"),
        *("training.ablation.tasks", "training.rounds.tasks"),
    ],
)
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
    beat_scheduler="arena.celery:InlineScheduler",
    beat_schedule={
        "steer": {"task": "rewardmodel.steer", "schedule": settings.JOB_LEASE_SECONDS / 6},
        "rounds": {"task": "training.advance", "schedule": settings.JOB_LEASE_SECONDS / 15},
        "ablations": {
            "task": "training.advance_ablations",
            "schedule": settings.JOB_LEASE_SECONDS / 15,
        },
        "tidy": {"task": "jobs.tidy", "schedule": 60},
        "pulse": {"task": "arena.pulse", "schedule": settings.JOB_LEASE_SECONDS / 10},
        "sweep": {"task": "jobs.sweep", "schedule": settings.JOB_LEASE_SECONDS / SWEEPS_PER_LEASE},
    },
)


@signals.setup_logging.connect
def keep_djangos_logging(**_: Any) -> None:
    """With nothing listening to this signal, Celery would set formats and levels of its own."""


def declare_queues() -> None:
    """Before any worker starts: the embedded broker's first use from two processes can collide."""
    if EMBEDDED:
        with app.connection_for_write() as broker:
            for queue in app.conf.task_queues:
                queue(broker.default_channel).declare()


if not EMBEDDED:
    # A Redis that has gone silent must not hold a web request, or the sweep.
    app.conf.broker_transport_options = {"socket_connect_timeout": 3, "socket_timeout": 10}
    if settings.BROKER_URL.startswith("rediss://"):
        # Left to itself, kombu accepts any certificate. The address's own ssl_* options still win.
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
else:
    from kombu.transport.sqlalchemy import Transport
    from sqlalchemy import Engine, event

    Transport.polling_interval = 0.25
    app.conf.beat_schedule["prune"] = {"task": "arena.prune", "schedule": 60}

    @event.listens_for(Engine, "connect")
    def write_ahead(connection: Any, _: Any) -> None:
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")

    @app.task(name="arena.prune")
    def prune() -> None:
        """This transport never deletes a delivered message."""
        with app.connection_for_write() as broker:
            channel = broker.default_channel
            channel.session.query(channel.message_cls).filter_by(visible=False).delete()
            channel.session.commit()
