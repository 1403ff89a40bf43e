"""Fitted reward models, and the features that they are fitted on."""

from django.db import models

from jobs.models import Run
from trajectories.catalogue import clean_name
from trajectories.models import MAX_NAME, WORLD_CHOICES, Episode, Task
from worlds.errors import UserError


class RewardModel(models.Model):
    """An ensemble that never changes, with the exact judgments that it saw."""

    name = models.CharField(max_length=MAX_NAME, unique=True)
    task = models.ForeignKey(Task, models.PROTECT, related_name="reward_models")
    world = models.CharField(max_length=10, choices=WORLD_CHOICES)
    simulated = models.BooleanField()  # its raters
    encoder = models.CharField(max_length=100)
    weights = models.FileField(max_length=200)
    run = models.ForeignKey(Run, models.PROTECT, related_name="reward_models")
    judgments = models.JSONField()  # [id, revision, weight] of each
    judgment_count = models.PositiveIntegerField()
    held_out_count = models.PositiveIntegerField()  # decided judgments behind the accuracy
    held_out_accuracy = models.FloatField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name


class Features(models.Model):
    """An episode as one encoder sees it. Any row can be deleted and is then made again."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="features", db_index=False)
    encoder = models.CharField(max_length=100)
    rows = models.PositiveIntegerField()
    data = models.BinaryField()  # float16 [rows, width]

    class Meta:
        constraints = [models.UniqueConstraint(fields=["episode", "encoder"], name="encoded_once")]

    def __str__(self) -> str:
        return f"Features of episode {self.episode_id}"


def find_reward_model(name: str) -> RewardModel:
    known = RewardModel.objects.defer("judgments")
    found = known.filter(name=clean_name(name, "reward model")).first()
    if found is None:
        names = ", ".join(known.values_list("name", flat=True)[:12])
        hint = f"The latest are: {names}." if names else "Make one with train_reward_model."
        raise UserError(f"There is no reward model {name!r}. {hint}")
    return found
