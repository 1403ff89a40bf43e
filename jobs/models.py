"""Jobs, the runs among them with their curves, and the workers that serve them."""

from datetime import timedelta

from django.conf import settings as django_settings
from django.db import models
from django.db.models.expressions import Combinable
from django.db.models.functions import Now
from django.urls import reverse
from django.utils import timezone

from jobs.kinds import KINDS


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (State.QUEUED, State.RUNNING)


def ago(leases: float) -> Combinable:
    """By the database's clock, which all machines share."""
    return Now() - timedelta(seconds=django_settings.JOB_LEASE_SECONDS * leases)


class Job(models.Model):
    """The truth about one piece of work. The broker's message only says to look here."""

    kind = models.CharField(max_length=50)
    queue = models.CharField(max_length=20)
    settings = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    token = models.UUIDField(null=True, editable=False)  # of the attempt that may write
    progress = models.FloatField(default=0.0)  # 0 to 1
    note = models.CharField(max_length=200, blank=True)  # what it is doing now
    result = models.JSONField(default=dict, blank=True)
    error = models.TextField(blank=True)
    snapshot = models.CharField(max_length=100, blank=True, db_default="")  # its name in storage
    snapshot_points = models.PositiveIntegerField(db_default=0)  # of the curves, logged by then
    nested = models.BooleanField(db_default=False)  # inside another job, which alone restarts it
    created_at = models.DateTimeField(auto_now_add=True)
    sent_at = models.DateTimeField(null=True, blank=True)  # None until the broker is told
    started_at = models.DateTimeField(null=True, blank=True)
    heartbeat_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["state", "queue"])]

    def __str__(self) -> str:
        return f"{self.title} {self.pk}"

    @property
    def title(self) -> str:
        return KINDS[self.kind].title if self.kind in KINDS else self.kind

    @property
    def watchable(self) -> bool:
        return self.kind in KINDS and KINDS[self.kind].watchable

    @property
    def active(self) -> bool:
        return self.state in ACTIVE

    @property
    def seconds(self) -> float | None:
        """How long the latest attempt has taken."""
        if self.started_at is None:
            return None
        return ((self.finished_at or timezone.now()) - self.started_at).total_seconds()


class Run(Job):
    """A job that a person started and watches: a fit, a tuning, an import, an export."""

    seed = models.BigIntegerField(default=0)
    user = models.ForeignKey(
        django_settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True
    )

    def get_absolute_url(self) -> str:
        return reverse("jobs:run", args=[self.pk])

    def curves(self) -> dict[str, list[tuple[int, float]]]:
        """Each curve's (step, value) points, in the order logged."""
        curves: dict[str, list[tuple[int, float]]] = {}
        for name, step, value in self.points.order_by("pk").values_list("name", "step", "value"):
            curves.setdefault(name, []).append((step, value))
        return curves


class CurvePoint(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="points")
    name = models.CharField(max_length=100)
    step = models.BigIntegerField()
    value = models.FloatField()

    def __str__(self) -> str:
        return f"{self.name} at {self.step}"


class Worker(models.Model):
    """A worker's latest sign of life on one of its queues. The embedded broker has no ping."""

    name = models.CharField(max_length=200)
    queue = models.CharField(max_length=20)
    seen_at = models.DateTimeField()
    idle = models.BooleanField(default=False)  # no message for a while
    short_of_room = models.BooleanField(db_default=False)  # and so it takes no job

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "queue"], name="one_sign_of_life")]

    def __str__(self) -> str:
        return f"{self.name} on {self.queue}"
