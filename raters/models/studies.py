"""A question put to raters."""

import secrets

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

MAX_TEXT = 10_000
_SHARE = [MinValueValidator(0.0), MaxValueValidator(1.0)]
_SIDE_SHARE = [MinValueValidator(0.0), MaxValueValidator(0.5)]


def new_key() -> str:
    return secrets.token_urlsafe(12)


def new_code() -> str:
    """Eight characters that survive being read aloud or typed, and cannot spell a word."""
    return "".join(secrets.choice("CDFHJKMNPRTVWX3479") for _ in range(8))


class Study(models.Model):
    class Kind(models.TextChoices):
        RANKING = "ranking", "Rank policies"
        DUEL = "duel", "Is B better than A?"
        IMPORTED = "imported", "Imported judgments"  # has no pairs, and is never served

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Reasons(models.TextChoices):
        OFF = "off", "Not asked"
        OPTIONAL = "optional", "Optional"
        REQUIRED = "required", "Required"

    name = models.CharField(max_length=100, unique=True, help_text="Raters never see it.")
    # A name such as "tuned-vs-starter" would unblind, so raters' addresses carry this instead.
    key = models.CharField(max_length=24, unique=True, default=new_key, editable=False)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.RANKING)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    simulated = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    # An imported table may span several tasks; then each judgment names its own.
    task = models.ForeignKey("trajectories.Task", models.PROTECT, null=True, related_name="studies")
    world = models.CharField(max_length=16, blank=True)
    policies = models.ManyToManyField("trajectories.Policy", related_name="studies")
    challenger = models.ForeignKey(
        "trajectories.Policy", models.PROTECT, null=True, blank=True, related_name="+"
    )
    episodes = models.ManyToManyField("trajectories.Episode", related_name="+", editable=False)
    seeds = models.JSONField(null=True, blank=True)  # none: whatever the policies have played
    source = models.CharField(max_length=500, blank=True)  # of imported judgments
    licence = models.CharField(max_length=200, blank=True)
    clip_seconds = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(3_600)],
        help_text="Leave empty to show whole episodes.",
    )

    opinions = models.PositiveIntegerField(
        "opinions a pair",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(1_000)],
        help_text="Leave empty to let every rater see every pair.",
    )
    budget = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(100_000_000)],
        help_text="The study closes after this many judgments.",
    )
    quota = models.PositiveIntegerField(
        "pairs a rater",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(100_000)],
        help_text="A rater finishes after this many.",
    )
    hourly_pay = models.FloatField(
        default=12.0,
        validators=[MinValueValidator(0.0), MaxValueValidator(1e6)],
        help_text="In your own currency, for the estimate and the payment sheet.",
    )

    ask_rubric = models.BooleanField("ask the task's rubric", default=False)
    ask_moments = models.BooleanField("let raters mark good and bad moments", default=False)
    reasons = models.CharField(
        "written reason", max_length=10, choices=Reasons, default=Reasons.OFF
    )
    reason_length = models.PositiveIntegerField(
        "shortest required reason",
        default=20,
        validators=[MinValueValidator(1), MaxValueValidator(1_000)],
        help_text="In characters. BASALT asked for 100.",
    )
    instructions = models.TextField(
        blank=True, max_length=MAX_TEXT, help_text="Shown under the task's own description."
    )
    consent = models.TextField(
        "consent text",
        blank=True,
        max_length=MAX_TEXT,
        help_text="Shown above the standard notice. With one, signed-in raters must agree too.",
    )

    min_watch_seconds = models.FloatField(
        "minimum watch time",
        default=0.0,
        validators=[MinValueValidator(0.0), MaxValueValidator(3_600.0)],
        help_text="Seconds of footage, at any speed; never more than the pair has.",
    )
    gold_share = models.FloatField(
        default=0.1, validators=_SIDE_SHARE, help_text="Of the pairs shown, once there is gold."
    )
    repeat_share = models.FloatField(
        default=0.0, validators=_SIDE_SHARE, help_text="Shown again later with sides swapped."
    )
    pass_mark = models.FloatField(
        default=0.0,
        validators=_SHARE,
        help_text="Raters who get a smaller share of the practice right are screened out.",
    )

    invitation_only = models.BooleanField(
        default=False, help_text="Otherwise anybody with an account here can rate too."
    )
    completion_code = models.CharField(max_length=40, default=new_code)
    partial_code = models.CharField(
        max_length=40, default=new_code, help_text="For raters who stop or are paused midway."
    )
    screen_out_code = models.CharField("screen-out code", max_length=40, default=new_code)

    # Running totals, so that serving never counts rows. Written only under the study's lock:
    # save a study with `update_fields`.
    taken = models.PositiveIntegerField(default=0, editable=False)  # leased or answered work
    answered = models.PositiveIntegerField(default=0, editable=False)
    tally = models.JSONField(default=dict, editable=False)  # see raters.serving.ledger
    has_priorities = models.BooleanField(default=False, editable=False)
    has_gold = models.BooleanField(default=False, editable=False)
    # The id of the judgment that decided a duel. Answers still on their way cannot undo it.
    decided_at = models.BigIntegerField(null=True, editable=False)
    tended_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("studies:detail", args=[self.pk])


class Example(models.Model):
    """An episode that the instructions show as good or bad play."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="examples")
    episode = models.ForeignKey("trajectories.Episode", models.PROTECT, related_name="+")
    good = models.BooleanField()
    note = models.CharField(max_length=500, blank=True)

    class Meta:
        ordering = ("-good", "id")
        constraints = (models.UniqueConstraint(fields=("study", "episode"), name="example_once"),)

    def __str__(self) -> str:
        return f"{'Good' if self.good else 'Bad'} example"
