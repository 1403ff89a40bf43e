"""The crashes of a batch. They are counted apart, and leave no episode to rate or score."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from django.db.models import Count, Exists, Max, OuterRef, QuerySet

from trajectories.models import Batch, Crash, Policy
from worlds.guests import crashes


def record_crash(batch: Batch, policy: Policy, crash: crashes.Crash) -> None:
    Crash.objects.create(batch=batch, policy=policy, **asdict(crash))


def lost_episodes(batch: Batch) -> QuerySet[Crash, tuple[int, int]]:
    """The (policy, seed) of those that crashed on every try and have not been made since."""
    made = batch.episodes.filter(policy=OuterRef("policy"), seed=OuterRef("seed"))
    return batch.crashes.filter(~Exists(made), lost=True).values_list("policy", "seed").distinct()


def crash_report(batch: Batch) -> list[dict[str, Any]]:
    """For each policy that has any: the tries that crashed, the seeds lost, and the last crash."""
    rows = batch.crashes.values_list("policy").annotate(Count("pk"), Max("pk")).order_by("policy")
    latest = Crash.objects.select_related("policy").in_bulk([last for *_, last in rows])
    lost = Counter(policy for policy, _ in lost_episodes(batch))
    return [
        {
            "policy": latest[last].policy.name,
            "tries": tries,
            "lost": lost[policy],
            "cause": latest[last].cause,
            "log": latest[last].log,
        }
        for policy, tries, last in rows
    ]
