"""The settings of both runs and the episodes that they read, refused at once if there are none."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from raters.duels import KEPT_FOR_EVALUATION
from training.labelling import RECORDED
from training.models import InverseModel
from trajectories.catalogue import (
    find_named,
    find_policy,
    find_task,
    free_name,
    known_world,
    only_world,
)
from trajectories.models import Episode
from worlds.errors import UserError

DEVICES = ("auto", "cpu", "cuda")
STEPS, MOST_STEPS = 100_000, 2_000_000
UPDATES, MOST_UPDATES = 2_000, 10_000_000
TRUSTED = 0.9  # the F1 below which a key is pointed out


class Candidate(NamedTuple):
    episode: int
    steps: int
    sitting: tuple[str, int | str]  # episodes that share one are alike, so are held out together


def inverse_model_settings(
    policies: Sequence[str],
    tasks: Sequence[str] = (),
    world: str = "",
    name: str = "",
    steps: int = STEPS,
    updates: int = UPDATES,
    device: str = "auto",
) -> dict[str, Any]:
    if not 0 < steps <= MOST_STEPS:
        raise UserError(f"Read 1 to {MOST_STEPS:,} steps of play.")
    if not 0 < updates <= MOST_UPDATES:
        raise UserError(f"Train for 1 to {MOST_UPDATES:,} updates.")
    name = name and free_name(InverseModel, name, "inverse model")
    chosen = _chosen(policies, tasks, world)
    world = only_world(_labelled(chosen).values_list("world", flat=True).distinct())
    labelled_play(chosen)
    return chosen | {
        "world": world,
        "name": name,
        "steps": steps,
        "updates": updates,
        "device": device,
    }


def labelled_play(chosen: dict[str, Any]) -> dict[str, list[Candidate]]:
    """Each task's episodes that a model may learn from."""
    found: defaultdict[str, list[Candidate]] = defaultdict(list)
    rows = _labelled(chosen).values_list("task__name", "pk", "steps", "seed", "recording")
    for task, pk, steps, seed, recording in rows.order_by("pk"):
        sitting = ("recording", recording or pk) if seed is None else ("seed", seed)
        found[task].append(Candidate(pk, steps, sitting))
    if len({each.sitting for candidates in found.values() for each in candidates}) < 2:
        raise UserError(
            f"Learning needs episodes by {' or '.join(chosen['policies'])} with recorded actions, "
            "from two or more seeds or recordings that are not kept for evaluation. "
            "Roll some out, or import some with their action files."
        )
    return found


def labelling_settings(
    model: str = "",
    policies: Sequence[str] = (),
    tasks: Sequence[str] = (),
    world: str = "",
    any_world: bool = False,
    device: str = "auto",
) -> dict[str, Any]:
    inverse = find_inverse_model(model, world)
    chosen = _chosen(policies, tasks, world or inverse.world)
    if chosen["world"] != inverse.world and not any_world:
        raise UserError(
            f"The inverse model {inverse.name!r} learned in {inverse.world}, and its guesses in "
            f"{world} would be poor. Pass --any-world to use it there."
        )
    if not bare_videos(chosen).exists():
        elsewhere = bare_videos(chosen | {"world": ""}).values_list("world", flat=True).first()
        hint = f"There are some in {elsewhere}." if elsewhere else "Import some videos."
        raise UserError(f"No such episode in {chosen['world']} is without actions. {hint}")
    return chosen | {"model": inverse.name, "device": device}


def bare_videos(chosen: dict[str, Any]) -> QuerySet[Episode]:
    return _episodes(chosen).exclude(RECORDED)


def find_inverse_model(name: str, world: str = "") -> InverseModel:
    """With no name, the newest: of this world, if it has one."""
    known = InverseModel.objects.all()
    if name:
        return find_named(known, name, "inverse model", "train_inverse_model")
    if newest := known.filter(world=world).first() or known.first():
        return newest
    raise UserError("There is no inverse model yet. Make one with train_inverse_model.")


def _chosen(policies: Sequence[str], tasks: Sequence[str], world: str) -> dict[str, Any]:
    return {
        "policies": [find_policy(name).name for name in dict.fromkeys(policies)],
        "tasks": [find_task(name).name for name in dict.fromkeys(tasks)],
        "world": world and known_world(world),
    }


def _episodes(chosen: dict[str, Any]) -> QuerySet[Episode]:
    lookups = {"policies": "policy__name__in", "tasks": "task__name__in", "world": "world"}
    narrowed = {lookup: chosen[key] for key, lookup in lookups.items() if chosen[key]}
    return Episode.objects.filter(steps__gt=0, **narrowed)


def _labelled(chosen: dict[str, Any]) -> QuerySet[Episode]:
    return _episodes(chosen).filter(RECORDED).exclude(KEPT_FOR_EVALUATION)
