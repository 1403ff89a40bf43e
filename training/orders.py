"""The settings of each kind of run, refused at once if it could not work. Loads no torch."""

from typing import Any

from agent.manifest import PRESETS
from rewardmodel.models import find_reward_model
from trajectories.catalogue import find_policy, find_task
from trajectories.checkpoints import check_new_name, checkpoint_path
from trajectories.rollouts import MAX_BATCH_EPISODES, check_can_play, needs_minerl
from worlds.errors import UserError
from worlds.seeds import TRAINING_SEEDS, parse_seeds
from worlds.tasks import playable_task

TUNING_STEPS = 1_200_000
MAX_TUNING_STEPS = 10**9
DEMONSTRATIONS = 2_400
FEWEST_DEMONSTRATIONS, MOST_DEMONSTRATIONS = 5, 100_000
EPOCHS, MAX_EPOCHS = 6.0, 1_000


def pretraining_settings(
    name: str,
    task: str = "FindCave",
    episodes: int = DEMONSTRATIONS,
    epochs: float = EPOCHS,
    preset: str = "cpu",
    world: str = "voxel",
) -> dict[str, Any]:
    if world != "voxel":
        raise UserError("Cloning records the teacher, which plays only in the voxel world.")
    if not FEWEST_DEMONSTRATIONS <= episodes <= MOST_DEMONSTRATIONS:
        raise UserError(f"Clone from {FEWEST_DEMONSTRATIONS} to {MOST_DEMONSTRATIONS:,} episodes.")
    if not 0 < epochs <= MAX_EPOCHS:
        raise UserError(f"The epochs must be above 0 and at most {MAX_EPOCHS:,}.")
    if preset not in PRESETS:
        raise UserError(f"There is no preset {preset!r}. There are: {', '.join(PRESETS)}.")
    return {
        "name": check_new_name(name),
        "task": playable_task(task, "voxel").name,
        "episodes": episodes,
        "epochs": epochs,
        "preset": preset,
    }


def tuning_settings(
    policy: str,
    reward_model: str,
    name: str,
    steps: int = TUNING_STEPS,
    any_world: bool = False,
    world: str = "voxel",
) -> dict[str, Any]:
    if world != "voxel":
        raise UserError("Tuning plays only in the voxel world.")
    parent, reward = find_policy(policy), find_reward_model(reward_model)
    checkpoint_path(parent)
    playable_task(reward.task.name, "voxel")
    check_can_play(parent, reward.task, "voxel", any_world)
    if reward.world != "voxel" and not any_world:
        raise UserError(
            f"The reward model {reward.name!r} was fitted in {reward.world}, and tuning plays in "
            "voxel. Pass --any-world to use it there."
        )
    if not 0 < steps <= MAX_TUNING_STEPS:
        raise UserError(f"Tune for 1 to {MAX_TUNING_STEPS:,} steps.")
    named = {"policy": parent.name, "reward_model": reward.name, "name": check_new_name(name)}
    return named | {"steps": steps, "any_world": any_world}


def evaluation_settings(
    task: str,
    policy: str,
    seeds: str,
    against: str | None = None,
    world: str = "voxel",
    any_world: bool = False,
) -> dict[str, Any]:
    played = find_task(playable_task(task, world).name)
    players = [find_policy(name) for name in (policy, against) if name]
    for player in players:
        check_can_play(player, played, world, any_world)
    listed = parse_seeds(seeds)
    if len(listed) > MAX_BATCH_EPISODES:
        raise UserError(f"An evaluation takes at most {MAX_BATCH_EPISODES:,} seeds.")
    if max(listed) in TRAINING_SEEDS:
        raise UserError(
            f"Cloning and tuning play on seeds from {TRAINING_SEEDS.start}. Evaluate on lower ones."
        )
    named = {"task": played.name, "policy": policy, "against": against}
    minerl = any(needs_minerl(player, world) for player in players)
    return named | {"seeds": seeds, "world": world, "any_world": any_world, "needs_minerl": minerl}
