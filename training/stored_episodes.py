"""Which stored episodes a planner may be tuned on."""

from django.db.models import Q

from raters.duels import KEPT_FOR_EVALUATION
from raters.models import Study
from trajectories.models import Episode, Policy, Task
from worlds.tasks import VOXEL_VERSION

MAX_STORED = 2_000


def stored_episodes(policy: Policy, task: Task, world: str, most: int = MAX_STORED) -> list[int]:
    """The policy's own newest rollouts, but for those on seeds that are kept for evaluation."""
    duels = Study.objects.filter(kind=Study.Kind.DUEL, task=task, world=world)
    proofs = duels.filter(pairs__seed__isnull=False).values("pairs__seed")
    usable = (
        Episode.objects.filter(policy=policy, task=task, world=world, batch__isnull=False)
        .filter(Q(world_version=VOXEL_VERSION) | Q(world_version=None) & ~Q(video=""))
        .filter(trace__options__0__has_key="manner")  # which older versions did not record
        .exclude(KEPT_FOR_EVALUATION)
        .exclude(seed__in=proofs)
    )
    # A voxel seed gives one policy the same game every time, and a copy is no further evidence.
    distinct: dict[object, int] = {}
    for pk, seed in usable.order_by("-pk").values_list("pk", "seed").iterator():
        if len(distinct) == most:
            break
        distinct.setdefault(seed if world == "voxel" else pk, pk)
    return sorted(distinct.values())
