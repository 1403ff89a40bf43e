"""Which episodes options are looked for in, refused at once if there are none."""

from typing import Any

from django.db.models import QuerySet

from training.labelling import CLONABLE
from trajectories.catalogue import find_policy, find_task, only_world
from trajectories.models import Episode
from worlds.errors import UserError


def discovery_settings(task: str, policy: str, world: str = "") -> dict[str, Any]:
    named = {"task": find_task(task).name, "policy": find_policy(policy).name}
    played = only_world(
        episodes_of(**named, world=world).values_list("world", flat=True).distinct()
    )
    if not played:
        raise UserError(
            f"No episode of {named['task']} by {named['policy']} has actions"
            f"{world and f' in {world}'}. Roll some out, import some, or label the videos."
        )
    return named | {"world": played}


def episodes_of(task: str, policy: str, world: str) -> QuerySet[Episode]:
    episodes = Episode.objects.filter(CLONABLE, task__name=task, policy__name=policy, steps__gt=1)
    return episodes.filter(world=world) if world else episodes
