"""The sweep: the one way back for work whose worker or message was lost, on either broker."""

import time

from django.conf import settings
from django.db.models import QuerySet
from django.db.models.functions import Now

from jobs.attempts import INTERRUPTED, fail
from jobs.kinds import QUEUES
from jobs.models import Job, State, Worker, ago
from jobs.queueing import in_state, send

MESSAGES_AHEAD = 500  # of the workers, on each queue


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gte=ago(0.5))


def full_queues() -> QuerySet[Worker, str]:
    """Those with a worker that waits for room on its disk."""
    return live_workers().filter(short_of_room=True).values_list("queue", flat=True)


def unserved(jobs: QuerySet[Job]) -> list[str]:
    """The queues on which these jobs wait with nobody to do them."""
    served = live_workers().filter(short_of_room=False).values("queue")
    waiting = jobs.filter(state=State.QUEUED).exclude(queue__in=served)
    # A command in the foreground is no worker, but it is getting through its jobs.
    moving = jobs.filter(state=State.RUNNING, heartbeat_at__gte=ago(0.5)).values("queue")
    moving = moving.exclude(queue__in=full_queues())
    queues = waiting.exclude(queue__in=moving).order_by("queue").values_list("queue", flat=True)
    return list(queues.distinct())


def take_back_lapsed(jobs: QuerySet[Job]) -> None:
    """Queue again those whose heartbeat has stopped, or fail them once they are out of attempts."""
    lapsed = in_state(jobs, State.RUNNING).filter(heartbeat_at__lt=ago(1))
    # Read first. A write that has waited out a locked database would find every heartbeat old.
    lapsed = lapsed.filter(pk__in=list(lapsed.values_list("pk", flat=True)))
    lapsed.filter(nested=True).update(state=State.CANCELLED, error=INTERRUPTED, finished_at=Now())
    limit = settings.JOB_MAX_ATTEMPTS
    lapsed.filter(attempts__lt=limit).update(state=State.QUEUED, sent_at=None)
    fail(
        lapsed.filter(attempts__gte=limit),
        f"Its worker died or hung on each of {limit} attempts. It may be out of memory.",
    )


def send_waiting() -> None:
    """Send what has no message: held back from a long list, taken back, or lost by the broker."""
    queued = Job.objects.filter(state=State.QUEUED, nested=False)
    # A job that waits while a worker of its queue stands idle has lost its message.
    idle = live_workers().filter(idle=True).values("queue")
    queued.filter(queue__in=idle, sent_at__lt=ago(1 / 3)).update(sent_at=None)
    for queue in QUEUES:
        room = MESSAGES_AHEAD - queued.filter(queue=queue, sent_at__isnull=False).count()
        unsent = queued.filter(queue=queue, sent_at=None).order_by("pk").only("queue")
        send(unsent[: max(room, 0)], at_most=MESSAGES_AHEAD)


class Sweeper:
    """Blames no worker for a silence that it shared: a database outage, a sleeping laptop."""

    def __init__(self) -> None:
        self._swept_at = self._in_touch_since = 0.0

    def sweep(self) -> None:
        now, lease = time.time(), settings.JOB_LEASE_SECONDS
        if now - self._swept_at > lease / 2:
            self._in_touch_since = now
        if now - self._in_touch_since >= lease / 2:
            take_back_lapsed(Job.objects.all())
        send_waiting()
        Worker.objects.filter(seen_at__lt=ago(100)).delete()
        self._swept_at = now
