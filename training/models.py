"""Inverse dynamics models and the actions that they inferred. Sub-packages have the others."""

from django.db import models
from django.urls import reverse

from jobs.models import Run
from training.ablation.models import Ablation, SharedRun  # noqa: F401
from training.rounds.models import Improvement, Round  # noqa: F401
from trajectories.models import MAX_NAME, WORLD_CHOICES, Episode


class InverseModel(models.Model):
    """A network that names the keys and mouse behind a video. It never changes."""

    name = models.CharField(max_length=MAX_NAME, unique=True)
    world = models.CharField(max_length=10, choices=WORLD_CHOICES)
    weights = models.FileField(max_length=200)
    run = models.ForeignKey(Run, models.PROTECT, related_name="inverse_models")
    steps = models.PositiveIntegerField()  # that it learned from
    held_out = models.JSONField()  # its marks, key by key, on play that it did not learn from
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("videos:model", args=[self.pk])


class InferredActions(models.Model):
    """One model's guess at an episode's actions. Only cloning reads it."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="inferred", db_index=False)
    model = models.ForeignKey(InverseModel, models.PROTECT, related_name="inferred")
    actions = models.BinaryField()  # ACTION_DTYPE [steps]
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "inferred actions"
        constraints = [models.UniqueConstraint(fields=["episode", "model"], name="inferred_once")]

    def __str__(self) -> str:
        return f"Inferred actions of episode {self.episode_id}"
