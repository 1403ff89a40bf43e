"""The settings that every run on a rewarded task has, and how long it will take. Loads no torch."""

from typing import Any

from agent.manifest import Manifest, read_manifest
from agent.outside.team import is_team
from jobs.models import Run, State
from training.algorithms.rewarded import objective
from training.algorithms.rewarded.budget import MAX_WORLD_STEPS, Budget
from training.tuning_time import Forecast
from trajectories.catalogue import find_policy, find_task
from trajectories.checkpoints import check_new_name, checkpoint_path
from trajectories.models import Policy
from trajectories.rollouts import check_can_play
from worlds.errors import UserError
from worlds.tasks import TaskSpec, playable_task

STEPS = 200_000
HELP = {
    "policy": "An agent that was cloned on the task.",
    "steps": f"A policy and its ancestors may use {MAX_WORLD_STEPS:,} in all.",
    "until": "A milestone at which episodes end, such as stone_pickaxe, or log:16 for 16 logs.",
    "episode_steps": "The most that an episode lasts, if less than the task allows.",
}
_FIRST_GUESS = 1_000.0  # steps a second, until this installation has measured its own


def rewarded_settings(
    policy: str,
    task: str,
    name: str,
    steps: int = STEPS,
    until: str = "",
    episode_steps: int | None = None,
    world: str = "voxel",
) -> dict[str, Any]:
    """Refused at once if the run could not work, or would pass the limit on world steps."""
    if world != "voxel":
        raise UserError("Reinforcement learning plays in the voxel world only.")
    spec = objective.until(playable_task(task, world), until, episode_steps)
    parent = find_policy(policy)
    manifest = manifest_of(parent, spec.name)
    if manifest.world != world:
        raise UserError(f"The policy {parent.name!r} was made for {manifest.world}, not {world}.")
    check_can_play(parent, find_task(spec.name), world, False)
    Budget(steps, manifest.world_steps)
    named = {"policy": parent.name, "task": spec.name, "name": check_new_name(name)}
    return named | {"steps": steps, "until": until.strip().lower(), "episode_steps": episode_steps}


def manifest_of(policy: Policy, task: str) -> Manifest:
    if policy.kind != Policy.Kind.LEARNED or is_team(checkpoint_path(policy)):
        raise UserError(f"The policy {policy.name!r} is no cloned agent. Make one with pretrain.")
    return read_manifest(checkpoint_path(policy), task)


def task_of(settings: dict[str, Any]) -> TaskSpec:
    whole = playable_task(settings["task"], "voxel")
    return objective.until(whole, settings["until"], settings["episode_steps"])


def forecast(kind: str, steps: int) -> Forecast:
    """At the pace of the last run of this kind that was long enough to measure."""
    measured = Run.objects.filter(kind=kind, state=State.DONE, result__pace__has_key="steps")
    paces = measured.order_by("-pk").values_list("result__pace", flat=True).first()
    seconds = steps / (paces["steps"] if paces else _FIRST_GUESS)
    return Forecast({"new": "steps"}, 0, steps, 0.0, seconds)
