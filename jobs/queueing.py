"""Starting, cancelling and retrying jobs."""

import logging
from collections.abc import Iterable
from functools import partial
from itertools import islice
from typing import Any

from django.conf import settings as django_settings
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.module_loading import import_string

from jobs.attempts import Watcher, execute, in_a_job
from jobs.kinds import queue_for
from jobs.models import ACTIVE, Job, Run, State
from jobs.resuming import take_over
from worlds.errors import UserError

log = logging.getLogger(__name__)


def start_run(
    kind: str,
    settings: dict[str, Any],
    *,
    seed: int = 0,
    user: Any = None,
    queue: bool = True,
    resume: bool = False,
    watcher: Watcher | None = None,
) -> Run:
    """Queue a run, or do it here and now. One that is done here and fails raises UserError.

    With `resume`, an unfinished run of the same settings and seed goes on in place of a new one.
    """
    nested = not queue and in_a_job.get()
    if resume and (run := take_over(kind, settings, seed, nested)):
        log.warning("Resuming run %s, which has the same settings and did not finish.", run.pk)
    else:
        run = Run.objects.create(
            kind=kind,
            queue=queue_for(kind, settings),
            settings=settings,
            seed=seed,
            user=user,
            nested=nested,
            sent_at=timezone.now(),  # so that the sweep does not offer it to a worker first
        )
    if queue:
        send([run])
        return run
    while True:
        execute(run.pk, watcher)
        run.refresh_from_db()
        if run.state != State.QUEUED:  # as it is again after an outage
            break
    if run.state != State.DONE:
        raise UserError(run.error or f"Run {run.pk} was {run.state} before it could finish.")
    return run


def create_jobs(
    kind: str, settings: Iterable[dict[str, Any]], *, held_back: bool = False
) -> list[Job]:
    """One job for each of the settings. The sweep leaves those `held_back` to the caller."""
    sent_at = timezone.now() if held_back else None
    return Job.objects.bulk_create(
        Job(kind=kind, queue=queue_for(kind, each), settings=each, sent_at=sent_at)
        for each in settings
    )


def send(jobs: Iterable[Job], at_most: int = 50) -> None:
    """Tell the workers once the transaction commits. The sweep sends the rest of a long list."""
    if messages := {job.pk: job.queue for job in islice(jobs, at_most)}:
        Job.objects.filter(pk__in=messages).update(sent_at=Now())
        transaction.on_commit(partial(_publish, messages))


def _publish(messages: dict[int, str]) -> None:
    app = import_string(django_settings.CELERY_APP)
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            for job_id, queue in messages.items():
                app.send_task("jobs.execute", [job_id], queue=queue, connection=broker, retry=False)
    except Exception as error:  # each transport has its own
        log.warning("The broker took no message (%s). The sweep will send it again.", error)


def in_state(jobs: QuerySet[Job], *states: State) -> QuerySet[Job]:
    """For a conditional update. PostgreSQL rechecks a row that changed, but not in a subquery."""
    return Job.objects.filter(pk__in=jobs.values("pk"), state__in=states)


def cancel(jobs: QuerySet[Job]) -> int:
    """A running job stops at its next report of progress, and can write nothing more."""
    return in_state(jobs, *ACTIVE).update(state=State.CANCELLED, finished_at=Now())


def retry(jobs: QuerySet[Job]) -> int:
    """Queue the failed and cancelled ones afresh."""
    stopped = in_state(jobs, State.FAILED, State.CANCELLED)
    with transaction.atomic():
        again = list(stopped.order_by("pk").only("queue"))
        count = stopped.update(
            state=State.QUEUED,
            attempts=0,
            progress=0.0,
            note="",
            error="",
            nested=False,
            sent_at=None,
            started_at=None,
            finished_at=None,
        )
        send(again)
    return count
