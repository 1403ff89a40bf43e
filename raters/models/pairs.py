"""Two clips, and each showing of them to one rater."""

import secrets
from typing import NamedTuple

from django.db import models

from raters.models.people import Enrolment
from raters.models.studies import Study

PAIR_IDENTITY = ("study", "episode_a", "episode_b", "start_a", "start_b", "stop_a", "stop_b")


class Clip(NamedTuple):
    episode_id: int
    start: int  # step
    stop: int  # the first step after it


class Role(models.TextChoices):
    """Why a pair is shown. Only work counts towards a result."""

    WORK = "work"
    GOLD = "gold"
    PRACTICE = "practice"
    REPEAT = "repeat"


def new_token() -> str:
    return secrets.token_urlsafe(18)


class Pair(models.Model):
    """Clips A and B, each the steps `start` up to but not including `stop` of an episode.

    A is the clip of the policy with the smaller id, whichever side a rater sees it on.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="pairs", db_index=False)
    episode_a = models.ForeignKey("trajectories.Episode", models.PROTECT, related_name="+")
    start_a = models.PositiveIntegerField()
    stop_a = models.PositiveIntegerField()
    episode_b = models.ForeignKey("trajectories.Episode", models.PROTECT, related_name="+")
    start_b = models.PositiveIntegerField()
    stop_b = models.PositiveIntegerField()

    # Copied from the episodes, so that one index finds a matchup's next pair.
    policy_a = models.ForeignKey(
        "trajectories.Policy", models.PROTECT, related_name="+", db_index=False
    )
    policy_b = models.ForeignKey(
        "trajectories.Policy", models.PROTECT, related_name="+", db_index=False
    )
    seed = models.BigIntegerField(null=True)  # none unless both clips share one

    role = models.CharField(max_length=10, choices=Role, default=Role.WORK)
    expected = models.CharField(max_length=10, blank=True)  # gold and practice: a Verdict
    feedback = models.CharField(max_length=500, blank=True)  # practice: why

    priority = models.FloatField(default=0.0)  # above zero: shown first, highest first
    turn = models.FloatField(default=0.0)  # among equals, the lowest is shown first
    ready = models.BooleanField(default=False)  # both videos exist, or none is needed
    withheld = models.BooleanField(default=False)  # reported as broken
    wanted = models.BooleanField(default=True)  # ready, blind, not withheld, short of opinions
    taken = models.PositiveIntegerField(default=0)  # leased or answered

    class Meta:
        constraints = (models.UniqueConstraint(fields=PAIR_IDENTITY, name="pair_once"),)
        indexes = (
            models.Index(
                fields=("study", "policy_a", "policy_b", "turn"),
                condition=models.Q(wanted=True),
                name="pair_next_of_matchup",
            ),
            models.Index(
                fields=("study", "-priority", "turn"),
                condition=models.Q(wanted=True),
                name="pair_next",
            ),
            models.Index(
                fields=("study", "-priority", "turn"),
                condition=models.Q(ready=False),
                name="pair_awaiting_video",
            ),
            models.Index(fields=("study", "role"), name="pair_role"),
        )

    def __str__(self) -> str:
        return f"Pair {self.pk}"

    @property
    def steps(self) -> int:
        """The length of the longer clip."""
        return max(self.stop_a - self.start_a, self.stop_b - self.start_b)

    def clip(self, which: str) -> Clip:
        """Clip "a" or "b"."""
        if which == "a":
            return Clip(self.episode_a_id, self.start_a, self.stop_a)
        return Clip(self.episode_b_id, self.start_b, self.stop_b)


class Assignment(models.Model):
    class State(models.TextChoices):
        LEASED = "leased"
        LAPSED = "lapsed"  # its place was given back, but a late answer is still stored
        ANSWERED = "answered"
        BROKEN = "broken"

    # All that the rater's browser knows of it: it addresses the videos and the answer.
    token = models.CharField(max_length=24, unique=True, default=new_token)
    enrolment = models.ForeignKey(
        Enrolment, models.CASCADE, related_name="assignments", db_index=False
    )
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="assignments")
    role = models.CharField(max_length=10, choices=Role, default=Role.WORK)
    swapped = models.BooleanField()  # clip A is on the right
    state = models.CharField(max_length=10, choices=State, default=State.LEASED)
    leased_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True)  # none once it is answered or reported

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("enrolment", "pair", "swapped"), name="shown_once"),
        )
        indexes = (
            models.Index(
                fields=("enrolment",),
                condition=models.Q(expires_at__isnull=False),
                name="assignment_unanswered",
            ),
            models.Index(
                fields=("state", "expires_at"),
                condition=models.Q(expires_at__isnull=False),
                name="assignment_due",
            ),
        )

    def __str__(self) -> str:
        return f"Assignment {self.pk}"
