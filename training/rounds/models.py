"""An improvement and its rounds. These rows are all of its state, so it outlives any process."""

from django.conf import settings
from django.db import models
from django.urls import reverse

from jobs.models import Job
from raters.models import Study
from rewardmodel.models import RewardModel
from trajectories.models import Batch, Policy


class Improvement(models.Model):
    class State(models.TextChoices):
        RUNNING = "running"  # which includes waiting for raters
        STOPPED = "stopped"
        FAILED = "failed"
        DONE = "done"

    study = models.ForeignKey(Study, models.PROTECT, related_name="improvements")
    policy = models.ForeignKey(Policy, models.PROTECT, related_name="+")  # the first champion
    champion = models.ForeignKey(Policy, models.PROTECT, related_name="+")
    planned_rounds = models.PositiveIntegerField()
    judgments = models.PositiveIntegerField()  # that each round waits for
    simulate = models.CharField(max_length=10, blank=True)  # the kind of teacher; empty for people
    rated_seeds = models.PositiveIntegerField()  # that each round rolls out for rating
    duel_seeds = models.PositiveIntegerField()
    steps = models.PositiveIntegerField()  # new ones, in each tuning
    seed = models.BigIntegerField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)

    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    error = models.TextField(blank=True)
    report = models.TextField(blank=True)  # JSON, kept as text so that its hash holds
    report_sha256 = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study"], condition=models.Q(state="running"), name="one_loop_a_study"
            )
        ]

    def __str__(self) -> str:
        return f"Improvement {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("rounds:detail", args=[self.pk])

    @property
    def running(self) -> bool:
        return self.state == self.State.RUNNING


class Round(models.Model):
    class Stage(models.TextChoices):
        PLAY = "play", "Rolling out"
        RATE = "rate", "Gathering judgments"
        LEARN = "learn", "Fitting the reward"
        TUNE = "tune", "Tuning the planner"
        TRIAL = "trial", "Playing fresh seeds"
        SCORE = "score", "Scoring them by the reward"
        DUEL = "duel", "Comparing blind"
        OVER = "over", "Over"

    class Outcome(models.TextChoices):
        PROMOTED = "promoted"
        BEATEN = "beaten"
        UNDECIDED = "undecided"
        UNCHANGED = "unchanged"  # the challenger plays as the champion does, so nobody was asked

    improvement = models.ForeignKey(Improvement, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.PLAY)
    jobs = models.ManyToManyField(Job, related_name="rounds", blank=True)  # of the present stage
    champion = models.ForeignKey(Policy, models.PROTECT, related_name="+")
    # The study's count of judgments that it waits for, and afterwards the count that it got.
    judgments = models.PositiveIntegerField()
    batch = models.ForeignKey(Batch, models.PROTECT, null=True, related_name="+")
    reward_model = models.ForeignKey(RewardModel, models.PROTECT, null=True, related_name="+")
    challenger = models.ForeignKey(Policy, models.PROTECT, null=True, related_name="+")
    trial = models.ForeignKey(Batch, models.PROTECT, null=True, related_name="+")
    duel = models.ForeignKey(Study, models.PROTECT, null=True, related_name="+")

    # What the round's reward model makes of the trial's episodes.
    champion_reward = models.FloatField(null=True)
    challenger_reward = models.FloatField(null=True)
    expected_win_rate = models.FloatField(null=True)

    # What the raters made of them, as it stood when the round ended.
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)
    win_rate = models.FloatField(null=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    decided = models.PositiveIntegerField(default=0)
    sentence = models.TextField(blank=True)
    record = models.JSONField(default=dict)  # its part of the final report

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["improvement", "number"], name="round_once")]

    def __str__(self) -> str:
        return f"Round {self.number}"

    @property
    def reward_gain(self) -> float | None:
        if self.champion_reward is None or self.challenger_reward is None:
            return None
        return self.challenger_reward - self.champion_reward

    @property
    def warning(self) -> str:
        """Set when the learned reward rose and the blind win rate did not follow."""
        if self.outcome in ("", self.Outcome.PROMOTED) or (self.reward_gain or 0) <= 0:
            return ""
        if self.win_rate is None:
            return ""
        if self.win_rate <= 0.5:
            return (
                "The learned reward rose, but the blind win rate did not. The planner may be "
                "exploiting the reward model: gather more judgments of the newest episodes."
            )
        return (
            "The learned reward rose, but the blind win rate is not clearly above one half. "
            "The gain may be too small for this many seeds, or only in the reward model's eyes."
        )
