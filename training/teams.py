"""Puts outside policies under a planner of their own, which can then be tuned. Loads no torch."""

from collections.abc import Sequence

from agent.outside.team import MOST_MEMBERS, Team
from trajectories.catalogue import find_policy, find_task
from trajectories.checkpoints import check_new_name, register_checkpoint
from trajectories.files import scratch_file
from trajectories.models import Policy
from trajectories.rollouts import check_can_play
from worlds.errors import UserError
from worlds.tasks import TASKS, playable_task

FINISHED_TASKS = [name for name, spec in TASKS.items() if not spec.rewarded]


def assemble_team(
    name: str, task: str, members: Sequence[str], world: str = "voxel", any_world: bool = False
) -> Policy:
    name, spec = check_new_name(name), playable_task(task, world)
    if spec.rewarded:
        raise UserError(f"{spec.name} cannot be finished. Teams play {', '.join(FINISHED_TASKS)}.")
    if not 0 < len(members) <= MOST_MEMBERS:
        raise UserError(f"A team has 1 to {MOST_MEMBERS} members.")
    names = []
    for member in dict.fromkeys(map(find_policy, members)):
        if member.kind != Policy.Kind.REGISTERED:
            raise UserError(
                f"A team's members are outside policies, and {member} is {member.kind}."
            )
        check_can_play(member, find_task(spec.name), world, any_world)
        names.append(member.name)
    with scratch_file("team.safetensors") as path:
        Team.untuned(names, spec, world, "assemble_team").save(path)
        description = f"An untuned planner over {', '.join(names)} and finish, for {spec.name}."
        return register_checkpoint(name, path, description=description)
