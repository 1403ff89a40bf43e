"""Fitted reward models, and the features that they are fitted on."""

from django.db import models
from django.urls import reverse

from jobs.models import Job, Run
from raters.models import Study
from trajectories.catalogue import find_named
from trajectories.models import MAX_NAME, WORLD_CHOICES, Episode, Task


class EncoderKind(models.TextChoices):
    """What looks at the frames. An encoder's name begins with its kind."""

    MEASURES = "measures", "Colours, light and edges"
    STARTER = "starter", "Those, and what starter sees"
    DINOV2 = "dinov2", "Those, and DINOv2 (slow)"


class RewardModel(models.Model):
    """An ensemble that never changes, with the exact judgments that it saw."""

    name = models.CharField(max_length=MAX_NAME, unique=True)
    task = models.ForeignKey(Task, models.PROTECT, related_name="reward_models")
    world = models.CharField(max_length=10, choices=WORLD_CHOICES)
    simulated = models.BooleanField()  # its raters
    encoder = models.CharField(max_length=100)
    weights = models.FileField(max_length=200)
    sha256 = models.CharField(max_length=64, blank=True)  # of the weights
    run = models.ForeignKey(Run, models.PROTECT, related_name="reward_models")
    judgments = models.JSONField()  # [id, revision, weight] of each
    # The rest of what made it: seed, code, settings, demonstrations.
    recipe = models.JSONField(default=dict)
    report = models.JSONField(default=dict)  # see rewardmodel.validation
    judgment_count = models.PositiveIntegerField()
    held_out_count = models.PositiveIntegerField()  # decided judgments behind the accuracy
    held_out_accuracy = models.FloatField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("rewardmodel:report", args=[self.pk])

    @property
    def encoder_kind(self) -> str:
        return self.encoder.partition("/")[0]

    @property
    def taught_by(self) -> str:
        raters = ["simulated raters" if self.simulated else "people"]
        if not self.recipe.get("demonstrations"):
            return raters[0]
        return " and ".join(raters * bool(self.judgment_count) + ["demonstrations"])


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


class Steering(models.Model):
    """A study whose next pairs the workers keep choosing."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="steering")
    due_at = models.PositiveIntegerField(default=0)  # the study's count of answers
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # the latest

    def __str__(self) -> str:
        return f"Steering of study {self.study_id}"


def find_reward_model(name: str) -> RewardModel:
    known = RewardModel.objects.defer("judgments")
    return find_named(known, name, "reward model", "train_reward_model")
