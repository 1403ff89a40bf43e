"""Tasks, policies, batches and episodes."""

from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from jobs.models import Job, Run
from worlds.tasks import STEPS_PER_SECOND, TASKS, WORLDS

if TYPE_CHECKING:
    import numpy as np

WORLD_CHOICES = [(world, world) for world in WORLDS]
MAX_NAME = 100
MAX_TEXT = 2_000


class Task(models.Model):
    name = models.CharField(max_length=MAX_NAME, unique=True)
    goal = models.TextField(max_length=MAX_TEXT, blank=True, help_text="Raters read this.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def built_in(self) -> bool:
        return self.name in TASKS

    @property
    def playable_in(self) -> tuple[str, ...]:
        return TASKS[self.name].playable_in if self.built_in else ()

    @property
    def official_seeds(self) -> tuple[int, ...]:
        return TASKS[self.name].official_seeds if self.built_in else ()


class Policy(models.Model):
    """Whoever played. A trained one is a checkpoint that never changes."""

    class Kind(models.TextChoices):
        SCRIPTED = "scripted"  # teacher and random
        LEARNED = "learned"
        REGISTERED = "registered"  # an outside policy, from an entry point or a setting
        EXTERNAL = "external"  # known only by imported episodes or judgments

    name = models.CharField(max_length=MAX_NAME, unique=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.EXTERNAL)
    world = models.CharField(max_length=10, choices=WORLD_CHOICES)
    description = models.TextField(max_length=MAX_TEXT, blank=True)
    checkpoint = models.FileField(max_length=200, blank=True)  # starter's is in the package
    sha256 = models.CharField(max_length=64, blank=True)
    parent = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="children"
    )
    run = models.ForeignKey(Run, models.PROTECT, null=True, blank=True, related_name="policies")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "policies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("trajectories:policy", args=[self.pk])

    @property
    def with_parent(self) -> list["Policy"]:
        """The two that a before and after compares."""
        return [self.parent, self] if self.parent else [self]


class Batch(models.Model):
    """Policies x seeds on a task. With video, each episode is one job."""

    task = models.ForeignKey(Task, models.PROTECT, related_name="batches")
    world = models.CharField(max_length=10, choices=WORLD_CHOICES)
    policies = models.ManyToManyField(Policy, related_name="batches")
    seeds = models.JSONField()
    jobs = models.ManyToManyField(Job, related_name="batches", blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return f"Batch {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("trajectories:batch", args=[self.pk])


class Crash(models.Model):
    """A try at one of a batch's episodes in which the game or the policy died or hung."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="crashes")
    policy = models.ForeignKey(Policy, models.PROTECT, related_name="crashes")
    seed = models.BigIntegerField()
    cause = models.TextField()
    log = models.TextField(blank=True)
    lost = models.BooleanField()  # it was the last try
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "crashes"

    def __str__(self) -> str:
        return self.cause


class Episode(models.Model):
    """One play-through. What it did step by step is in its Trace, to keep this row small."""

    task = models.ForeignKey(Task, models.PROTECT, related_name="episodes")
    policy = models.ForeignKey(Policy, models.PROTECT, related_name="episodes")
    batch = models.ForeignKey(Batch, models.PROTECT, null=True, blank=True, related_name="episodes")
    world = models.CharField(max_length=10, choices=WORLD_CHOICES)
    # Of the voxel world that played it, and so can replay it. None for an import.
    world_version = models.PositiveSmallIntegerField(null=True, blank=True)
    seed = models.BigIntegerField(null=True, blank=True)
    steps = models.PositiveIntegerField()
    ending = models.CharField(max_length=20, blank=True)  # an Ending; empty if nobody knows
    success = models.BooleanField(null=True, blank=True)  # by the judge, where there is one
    score = models.FloatField(null=True, blank=True)  # the sum of the judge's per-step scores
    video = models.FileField(max_length=200, blank=True)  # set only once the file is whole
    video_error = models.TextField(blank=True)  # why the last encode failed
    source = models.CharField(max_length=500, blank=True)
    licence = models.CharField(max_length=200, blank=True)
    # Of an import's content, so that importing twice adds nothing.
    fingerprint = models.CharField(max_length=64, blank=True)
    # Files registered in place, which are encoded only when somebody needs the video.
    parts = models.JSONField(default=list, blank=True)
    origin = models.CharField(max_length=255, blank=True)  # an import's file name
    # What keeps seedless episodes of one sitting on the same side of a held-out split.
    recording = models.CharField(max_length=200, blank=True)
    incomplete = models.BooleanField(default=False)  # part of the recording is missing
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            models.Index(fields=["task", "world", "policy", "seed"]),
            # Describing a task's episodes reads this alone.
            models.Index(fields=["task", "world", "ending", "incomplete", "steps"]),
        ]
        constraints = [
            models.UniqueConstraint(fields=["batch", "policy", "seed"], name="one_per_slot"),
            models.UniqueConstraint(
                fields=["fingerprint", "task", "policy", "world"],
                condition=~models.Q(fingerprint=""),
                name="imported_once",
            ),
        ]

    def __str__(self) -> str:
        return f"Episode {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("episodes:detail", args=[self.pk])

    @property
    def seconds(self) -> float:
        return self.steps / STEPS_PER_SECOND

    @property
    def actions(self) -> "np.ndarray | None":
        """ACTION_DTYPE [steps]. Missing actions are None, never zeros."""
        from worlds.actions import ACTION_DTYPE

        return _array(self.trace.actions, ACTION_DTYPE) if hasattr(self, "trace") else None

    @property
    def recorded_events(self) -> "np.ndarray | None":
        """uint8 [steps], where an import's files had them."""
        return _array(self.trace.events, "u1") if hasattr(self, "trace") else None

    @property
    def scores(self) -> "np.ndarray | None":
        """The judge's float32 [steps]. Reward training must never read them."""
        return _array(self.trace.scores, "<f4") if hasattr(self, "trace") else None


class Trace(models.Model):
    """An episode step by step. A bare video has none."""

    episode = models.OneToOneField(Episode, models.CASCADE, primary_key=True, related_name="trace")
    actions = models.BinaryField(null=True)
    events = models.BinaryField(null=True)  # of an import; a voxel episode's come from replay
    blocked = models.JSONField(default=list, blank=True)  # steps whose attack the filter stopped
    options = models.JSONField(default=list, blank=True)  # OptionSpans, as dictionaries
    milestones = models.JSONField(default=dict, blank=True)  # the step at which each came
    scores = models.BinaryField(null=True)
    rubric = models.JSONField(default=dict, blank=True)  # the judge's answers
    measures = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return f"Trace of episode {self.pk}"


class Series(models.Model):
    """A named value for each step of an episode, which the viewer draws under the video."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="series")
    name = models.CharField(max_length=200)
    data = models.BinaryField()  # float32 [steps]
    spread_data = models.BinaryField(null=True)  # likewise: the deviation of an uncertain value

    class Meta:
        verbose_name_plural = "series"
        constraints = [models.UniqueConstraint(fields=["episode", "name"], name="one_series")]

    def __str__(self) -> str:
        return self.name

    @property
    def values(self) -> "np.ndarray | None":
        return _array(self.data, "<f4")

    @property
    def spread(self) -> "np.ndarray | None":
        return _array(self.spread_data, "<f4")


class LiveView(models.Model):
    """Where a job that plays meets its viewers. There is none until somebody watches."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="+")
    watched_at = models.DateTimeField()
    frame = models.BinaryField(null=True)  # the latest, as a JPEG
    state = models.JSONField(default=dict, blank=True)  # of the episode at that frame

    def __str__(self) -> str:
        return f"Live view of job {self.pk}"


def _array(data: bytes | memoryview | None, dtype: Any) -> "np.ndarray | None":
    import numpy as np

    return None if data is None else np.frombuffer(data, dtype)
