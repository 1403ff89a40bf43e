"""The settings of a tuning, refused at once if it could not work. Loads no torch."""

from typing import Any

from rewardmodel.models import find_reward_model
from training.stored_episodes import MAX_STORED, stored_episodes
from trajectories.catalogue import find_policy, known_world
from trajectories.checkpoints import check_new_name, checkpoint_path
from trajectories.models import Policy, Task
from trajectories.rollouts import check_can_play, needs_minerl
from worlds.errors import UserError
from worlds.tasks import playable_task

DEFAULT_STEPS = {"voxel": 400_000, "minerl": 0}  # new ones, in a tuning
MAX_TUNING_STEPS = 10_000_000  # every decision stays in memory


def tuning_settings(
    policy: str,
    reward_model: str,
    name: str,
    steps: int | None = None,
    any_world: bool = False,
    world: str = "voxel",
    stored: int | None = None,
) -> dict[str, Any]:
    """With no new `steps`, it learns from all the stored episodes that it may, unless told."""
    parent, reward = find_policy(policy), find_reward_model(reward_model)
    if reward.world != known_world(world) and not any_world:
        raise UserError(
            f"The reward model {reward.name!r} was fitted in {reward.world}, not {world}. Tune "
            f"there (--world {reward.world}), or allow any world (--any-world)."
        )
    check_tunable(parent, reward.task, world, any_world)
    steps = DEFAULT_STEPS[world] if steps is None else steps
    stored = (0 if steps else MAX_STORED) if stored is None else stored
    if not 0 <= steps <= MAX_TUNING_STEPS:
        raise UserError(f"Tune for 0 to {MAX_TUNING_STEPS:,} steps.")
    if not 0 <= stored <= MAX_STORED:
        raise UserError(f"Tune on 0 to {MAX_STORED:,} stored episodes.")
    if not steps and not stored_episodes(parent, reward.task, world, stored):
        raise UserError(
            f"With no new steps, tuning needs stored episodes of {parent} on {reward.task} in the "
            f"{world} world, off the seeds that are kept for evaluation. Roll some out first."
        )
    named = {"policy": parent.name, "reward_model": reward.name, "name": check_new_name(name)}
    minerl = bool(steps) and needs_minerl(parent, world)
    where = {"world": world, "any_world": any_world, "needs_minerl": minerl}
    return named | {"steps": steps, "stored": stored} | where


def check_tunable(policy: Policy, task: Task, world: str, any_world: bool = False) -> None:
    if policy.kind == Policy.Kind.REGISTERED:
        raise UserError(
            f"The outside policy {policy.name!r} has no planner. Give it one with assemble_team."
        )
    checkpoint_path(policy)
    playable_task(task.name, world)
    check_can_play(policy, task, world, any_world)
