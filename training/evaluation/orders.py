"""The settings of an evaluation, refused at once if it could not work."""

from collections.abc import Sequence
from typing import Any

from training.algorithms.rewarded import objective
from trajectories.catalogue import find_policy, find_task
from trajectories.rollouts import MAX_BATCH_EPISODES, check_can_play, needs_minerl
from worlds.errors import UserError
from worlds.seeds import TRAINING_SEEDS, parse_seeds
from worlds.tasks import TaskSpec, playable_task

VARIATIONS = {"textures": "Texture packs", "interface": "Interfaces", "noise": "Noisy input"}


def evaluation_settings(
    task: str,
    policy: str,
    seeds: str,
    against: str | None = None,
    world: str = "voxel",
    any_world: bool = False,
    until: str = "",
    episode_steps: int | None = None,
    robustness: Sequence[str] = (),
) -> dict[str, Any]:
    played = find_task(playable_task(task, world).name)
    players = [find_policy(name) for name in (policy, against) if name]
    for player in players:
        check_can_play(player, played, world, any_world)
    check_seeds(seeds, MAX_BATCH_EPISODES, "An evaluation")
    if unknown := set(robustness) - VARIATIONS.keys():
        raise UserError(f"Cannot vary {min(unknown)[:40]!r}. Choose from: {', '.join(VARIATIONS)}.")
    settings = {
        "task": played.name,
        "policy": players[0].name,
        "against": players[1].name if against else None,
        "seeds": seeds,
        "world": world,
        "any_world": any_world,
        "until": until,
        "episode_steps": episode_steps,
        "robustness": [kind for kind in VARIATIONS if kind in robustness],
        "needs_minerl": any(needs_minerl(player, world) for player in players),
    }
    task_of(settings)
    return settings


def task_of(settings: dict[str, Any]) -> TaskSpec:
    """As it is played: perhaps to an earlier goal, or in fewer steps."""
    task = playable_task(settings["task"], settings["world"])
    goal, steps = settings.get("until", ""), settings.get("episode_steps")
    return objective.until(task, goal, steps) if goal or steps is not None else task


def check_seeds(seeds: str, most: int, work: str) -> None:
    listed = parse_seeds(seeds)
    if len(listed) > most:
        raise UserError(f"{work} takes at most {most:,} seeds.")
    if max(listed) in TRAINING_SEEDS:
        raise UserError(
            f"Cloning and tuning play on seeds from {TRAINING_SEEDS.start}. Evaluate on lower ones."
        )
