"""The settings of a cloning run, refused at once if it could not work. Loads no torch."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from agent.manifest import LEVELS, PRESETS, read_manifest
from agent.phrases import ENCODERS, OWN_WORDS
from raters.duels import KEPT_FOR_EVALUATION
from training.labelling import CLONABLE
from trajectories.catalogue import find_policy, find_task, known_world
from trajectories.checkpoints import check_new_name, checkpoint_path
from trajectories.models import Episode
from trajectories.rollouts import MAX_BATCH_EPISODES, check_can_play
from worlds.errors import UserError
from worlds.tasks import TASKS

BASALT_TASKS = tuple(name for name, task in TASKS.items() if not task.rewarded)
RECORDERS = ("coach", "teacher")  # whose episodes are played on demand
DEVICES = ("auto", "cpu", "cuda")
EPISODES, FEWEST_EPISODES = 240, 5
PRACTICE, MAX_PRACTICE = 600, 100_000_000  # steps: for each stored episode, and in all
EPOCHS, MAX_EPOCHS = 6.0, 1_000


def clonable_episodes(task: str, policy: str, world: str) -> QuerySet[Episode]:
    """The oldest first. The seeds of duels and BASALT's official ones are kept for evaluation."""
    stored = Episode.objects.filter(CLONABLE, task__name=task, policy__name=policy, world=world)
    return stored.exclude(KEPT_FOR_EVALUATION).order_by("pk")


def pretraining_settings(
    name: str,
    task: Sequence[str] = BASALT_TASKS,
    from_policy: Sequence[str] = (),
    episodes: int = EPISODES,
    practice: int | None = None,
    epochs: float = EPOCHS,
    preset: str = "cpu",
    start_from: str | None = None,
    world: str = "voxel",
    device: str = "auto",
    text_encoder: str = OWN_WORDS,
    levels: int = 3,
) -> dict[str, Any]:
    """By default it clones the coach."""
    tasks, world = _built_in(task), known_world(world)
    policies = list(dict.fromkeys(find_policy(each).name for each in from_policy or ["coach"]))
    if not FEWEST_EPISODES <= episodes <= MAX_BATCH_EPISODES:
        raise UserError(f"Clone from {FEWEST_EPISODES} to {MAX_BATCH_EPISODES:,} episodes a task.")
    for each in tasks:
        _check_supply(each, policies, world)
    if practice is None:
        practice = PRACTICE * episodes if policies == ["coach"] else 0
    if not 0 <= practice <= MAX_PRACTICE:
        raise UserError(f"Practise for 0 to {MAX_PRACTICE:,} steps a task.")
    if practice and policies != ["coach"]:
        raise UserError("Only an agent that is cloned from the coach can practise with it.")
    if not 0 < epochs <= MAX_EPOCHS:
        raise UserError(f"The epochs must be above 0 and at most {MAX_EPOCHS:,}.")
    for noun, asked, known in (
        ("preset", preset, PRESETS),
        ("device", device, DEVICES),
        ("text encoder", text_encoder, ENCODERS),
    ):
        if asked not in known:
            raise UserError(f"There is no {noun} {asked!r}. There are: {', '.join(known)}.")
    if levels not in LEVELS:
        raise UserError("An agent has 1, 2 or 3 levels.")
    if levels < 3 and (len(tasks) > 1 or not TASKS[tasks[0]].rewarded):
        raise UserError(
            "Only a planner is told the task and can finish it, so an agent of fewer than three "
            "levels learns one rewarded task, such as Treechop."
        )
    if start_from:
        read_manifest(checkpoint_path(parent := find_policy(start_from)))
    return {
        "name": check_new_name(name),
        "tasks": tasks,
        "policies": policies,
        "episodes": episodes,
        "practice": practice,
        "epochs": epochs,
        "preset": preset,
        "start_from": parent.name if start_from else None,
        "world": world,
        "device": device,
        "text_encoder": text_encoder,
        "levels": levels,
    }


def _built_in(names: Sequence[str]) -> list[str]:
    tasks = list(dict.fromkeys(find_task(name).name for name in names))
    if not tasks or not set(tasks) <= set(TASKS):
        raise UserError(f"An agent can be cloned for these tasks: {', '.join(TASKS)}.")
    return tasks


def _check_supply(task: str, policies: list[str], world: str) -> None:
    if recorders := [name for name in policies if name in RECORDERS]:
        for name in recorders:
            check_can_play(find_policy(name), find_task(task), world)
        return
    found = sum(clonable_episodes(task, name, world).count() for name in policies)
    if found < FEWEST_EPISODES:
        raise UserError(
            f"Cloning needs {FEWEST_EPISODES} episodes of {task} with actions, and the {world} "
            f"world has {found} by {', '.join(policies)}. Roll out, import or label more, "
            "or name another task or world."
        )
