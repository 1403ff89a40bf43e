"""A start that costs no judgment: a demonstration beats random play."""

from itertools import cycle, islice

from django.db.models import QuerySet

from raters.duels import KEPT_FOR_EVALUATION
from trajectories.catalogue import find_policy
from trajectories.models import Episode, Task
from worlds.errors import UserError

MOST_PAIRS = 200
RIVAL = "random"


def learnable(episodes: QuerySet[Episode], task: Task, world: str) -> QuerySet[Episode]:
    """Those of the task and world that are not kept for evaluation."""
    return episodes.filter(task=task, world=world, steps__gt=0).exclude(KEPT_FOR_EVALUATION)


def demonstrated(policy: str, task: Task | None, world: str | None) -> tuple[Task, str]:
    """Whichever of the task and world is not given is that of the policy's newest episode."""
    given = {name: value for name, value in {"task": task, "world": world}.items() if value}
    newest = find_policy(policy).episodes.filter(**given).order_by("pk").last()
    if newest is None:
        raise UserError(f"{policy!r} has no episodes to learn from. Import some, or roll it out.")
    return newest.task, newest.world


def demonstration_pairs(policy: str, task: Task, world: str) -> list[tuple[int, int]]:
    """The ids of a demonstration and of a random episode."""
    if (shown := find_policy(policy).name) == RIVAL:
        raise UserError(f"Demonstrations are set against {RIVAL}, so name another policy.")
    sides = []
    for name in (shown, RIVAL):
        whole = learnable(Episode.objects.filter(policy__name=name, incomplete=False), task, world)
        sides.append(list(whole.order_by("-pk").values_list("pk", flat=True)[:MOST_PAIRS]))
        if not sides[-1]:
            raise UserError(
                f"Starting from demonstrations needs whole episodes of {name!r} on {task} in the "
                f"{world} world, on other seeds than BASALT's official ones."
            )
    return list(islice(zip(*map(cycle, sides), strict=False), max(map(len, sides))))
