"""What the workers and the scheduler add to monitoring."""

import logging
from contextlib import suppress
from typing import Any

from celery import shared_task, signals

from arena.monitoring.logs import context
from arena.monitoring.pulse import note_scheduler
from arena.monitoring.sharing import check_storage_is_shared, mark_storage
from jobs.models import Job
from jobs.outages import DATABASE_ERRORS
from worlds.errors import UserError

log = logging.getLogger("arena.jobs")


@shared_task(name="arena.pulse")
def pulse() -> None:
    with suppress(OSError, UserError, *DATABASE_ERRORS):  # /ready/ tells of these
        mark_storage()
    note_scheduler()


@signals.worker_init.connect
def refuse_other_storage(**_: Any) -> None:
    try:
        check_storage_is_shared()
    except UserError as error:
        raise SystemExit(str(error)) from error


@signals.task_prerun.connect
def name_job(task: Any, args: list[Any], **_: Any) -> None:
    context.set({"job": args[0]} if task.name == "jobs.execute" else {})


@signals.task_postrun.connect
def log_job(task: Any, args: list[Any], **_: Any) -> None:
    if task.name == "jobs.execute" and log.isEnabledFor(logging.INFO):
        with suppress(Job.DoesNotExist, *DATABASE_ERRORS):
            job = Job.objects.defer("settings", "result").get(pk=args[0])
            fields = {name: getattr(job, name) for name in ("kind", "state", "attempts", "seconds")}
            log.info("%s is %s.%s", job, job.state, job.error and f" {job.error}", extra=fields)
    context.set({})
