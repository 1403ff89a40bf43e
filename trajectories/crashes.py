"""The crashes of a batch. They are counted apart, and leave no episode to rate or score."""

from dataclasses import asdict

from django.db.models import Exists, OuterRef, QuerySet

from trajectories.models import Batch, Crash, Policy
from worlds.guests import crashes


def record_crash(batch: Batch, policy: Policy, crash: crashes.Crash) -> None:
    Crash.objects.create(batch=batch, policy=policy, **asdict(crash))


def lost_episodes(batch: Batch) -> QuerySet[Crash, tuple[int, int]]:
    """The (policy, seed) of those that crashed on every try and have not been made since."""
    made = batch.episodes.filter(policy=OuterRef("policy"), seed=OuterRef("seed"))
    return batch.crashes.filter(~Exists(made), lost=True).values_list("policy", "seed").distinct()
