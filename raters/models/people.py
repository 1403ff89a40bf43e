"""Raters, and their part in each study."""

import secrets

from django.conf import settings
from django.db import models
from django.urls import reverse

from raters.models.studies import Study


def new_pseudonym() -> str:
    return f"r-{secrets.token_hex(6)}"


class Rater(models.Model):
    """An account holder, an invited guest, a worker named in a table, or a simulation."""

    pseudonym = models.CharField(max_length=20, unique=True, default=new_pseudonym)
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    # What an imported table or a simulation calls them. Like `user`, it is never exported.
    label = models.CharField(max_length=200, blank=True, db_index=True)
    simulated = models.BooleanField(default=False)
    excluded = models.BooleanField(default=False)
    exclusion_reason = models.CharField(max_length=500, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.pseudonym

    def get_absolute_url(self) -> str:
        return reverse("raters:detail", args=[self.pk])

    @property
    def known_as(self) -> str:
        """For operators only."""
        return self.user.get_username() if self.user else self.label or "guest"


class Enrolment(models.Model):
    """One rater in one study: their consent, progress and outcome."""

    class Outcome(models.TextChoices):
        WORKING = "working"
        FINISHED = "finished"
        OUT_OF_PAIRS = "out_of_pairs", "Out of pairs"
        PAUSED = "paused"
        STOPPED = "stopped"
        SCREENED_OUT = "screened_out", "Screened out"

    study = models.ForeignKey(Study, models.CASCADE, related_name="enrolments")
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="enrolments")
    prolific_id = models.CharField(max_length=64, blank=True)
    prolific_study = models.CharField(max_length=64, blank=True)
    prolific_session = models.CharField(max_length=64, blank=True)

    consented_at = models.DateTimeField(null=True, blank=True)
    releasable = models.BooleanField(default=False)  # may their answers be published?
    briefed = models.BooleanField(default=False)  # read the instructions, and video plays
    practised = models.BooleanField(default=False)
    outcome = models.CharField(max_length=16, choices=Outcome, default=Outcome.WORKING)

    answered = models.PositiveIntegerField(default=0)  # gold and repeats too, but not practice
    active_seconds = models.FloatField(default=0.0)
    # A preloaded pair appears when the one before it is answered: its watch time starts here.
    last_answer_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("study", "rater"), name="enrolled_once"),
            models.UniqueConstraint(
                fields=("study", "prolific_id"),
                condition=~models.Q(prolific_id=""),
                name="prolific_id_once",
            ),
        )

    def __str__(self) -> str:
        return f"Enrolment {self.pk}"


class Invitation(models.Model):
    """A link that lets anybody who holds it join a study, until it expires."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")
    token = models.CharField(max_length=64, unique=True, default=secrets.token_urlsafe)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation {self.pk}"
