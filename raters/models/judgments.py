"""Answers, flat enough that ranking and export read one table."""

from django.db import models
from django.utils import timezone

from raters.models.pairs import Assignment, Pair, Role
from raters.models.people import Rater
from raters.models.studies import Study


class Verdict(models.TextChoices):
    """In the pair's own order, whichever side each clip was shown on."""

    A = "a", "A is better"
    B = "b", "B is better"
    TIE = "tie", "Equally good"
    BOTH_BAD = "both_bad", "Equally bad"
    UNSURE = "unsure", "Can't tell"


DECIDED = (Verdict.A, Verdict.B)


class Judgment(models.Model):
    """A rater's present answer. A revision rewrites the row, so it is never a second vote."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="judgments")
    # None where an imported table names no worker.
    rater = models.ForeignKey(Rater, models.PROTECT, null=True, related_name="judgments")
    # None for an imported judgment with no video.
    pair = models.ForeignKey(Pair, models.PROTECT, null=True, related_name="judgments")
    assignment = models.OneToOneField(Assignment, models.PROTECT, null=True)

    task = models.ForeignKey(
        "trajectories.Task", models.PROTECT, null=True, related_name="+", db_index=False
    )
    policy_a = models.ForeignKey(
        "trajectories.Policy", models.PROTECT, related_name="+", db_index=False
    )
    policy_b = models.ForeignKey(
        "trajectories.Policy", models.PROTECT, related_name="+", db_index=False
    )
    seed = models.BigIntegerField(null=True)

    verdict = models.CharField(max_length=10, choices=Verdict)
    swapped = models.BooleanField(default=False)  # A was on the right
    role = models.CharField(max_length=10, choices=Role, default=Role.WORK)
    # {"a": {key: bool}, "b": {key: bool}, "better": {key: "a" | "b" | "tie" | "na"}}, with keys
    # from raters.rubrics. A question left unanswered has no entry.
    rubric = models.JSONField(null=True, blank=True)
    reason = models.TextField(blank=True)
    # [{"clip": "a" | "b", "step": step of the episode, "good": bool}]
    moments = models.JSONField(null=True, blank=True)

    seconds = models.FloatField(null=True)  # spent on the pair
    releasable = models.BooleanField(default=False)  # its rater consented to publication
    revision = models.PositiveIntegerField(default=1)
    # Superseded answers, oldest first: [{revision, verdict, rubric, reason, moments}]
    earlier = models.JSONField(null=True, blank=True)
    fingerprint = models.CharField(max_length=40, blank=True)  # imports: what makes a row the same
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Judgment {self.pk}"


def counted_judgments(
    study: Study | None = None, *, simulated: bool = False, unsure: bool = False
) -> models.QuerySet[Judgment]:
    """What every ranking, fit and export starts from: work, by raters who are not excluded.

    Without a study, these are people's judgments or simulated ones, never both. "Can't tell" is
    no tie, so it is left out unless `unsure` asks for it.
    """
    studies = [study.pk] if study else Study.objects.filter(simulated=simulated)
    judgments = Judgment.objects.filter(study__in=studies, role=Role.WORK)
    judgments = judgments.exclude(rater__in=Rater.objects.filter(excluded=True))
    return judgments if unsure else judgments.exclude(verdict=Verdict.UNSURE)
