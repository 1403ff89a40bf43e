"""An ablation, and the runs that ablations share. These rows are all of its state."""

from django.conf import settings
from django.db import models
from django.urls import reverse

from jobs.models import Run
from training.ablation.grid import steps_of
from training.ablation.plan import Plan


class Ablation(models.Model):
    class State(models.TextChoices):
        RUNNING = "running"
        STOPPED = "stopped"
        FAILED = "failed"
        DONE = "done"

    asked = models.JSONField()  # the fields of its Plan
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    error = models.TextField(blank=True)
    report = models.JSONField(null=True, blank=True)  # as it stood when the last run ended
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Ablation {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("ablations:detail", args=[self.pk])

    @property
    def plan(self) -> Plan:
        return Plan(**self.asked)

    @property
    def running(self) -> bool:
        return self.state == self.State.RUNNING


class SharedRun(models.Model):
    """The run that does one step of the grid, for every ablation that needs it."""

    key = models.CharField(max_length=64, unique=True)
    run = models.OneToOneField(Run, models.CASCADE, related_name="shared")
    work = models.FloatField()  # in the units of its kind's pace

    def __str__(self) -> str:
        return str(self.run)


def runs_of(plan: Plan) -> dict[str, Run]:
    """Those that have been started, by their steps' keys."""
    keys = [step.key for step in steps_of(plan)]
    found = SharedRun.objects.select_related("run").in_bulk(keys, field_name="key")
    return {key: shared.run for key, shared in found.items()}
