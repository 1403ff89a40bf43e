"""The settings of both runs and the episodes that they read, refused at once if there are none."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from raters.duels import DUEL_SEEDS
from training.labelling import RECORDED
from training.models import InverseModel
from trajectories.catalogue import clean_name, find_policy, find_task, known_world
from trajectories.models import Episode
from worlds.errors import UserError
from worlds.tasks import TASKS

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
    name, chosen = name and _free_name(name), _chosen(policies, tasks, world)
    worlds = sorted(_labelled(chosen).values_list("world", flat=True).distinct())
    if len(worlds) > 1:
        raise UserError(f"These episodes come from {' and '.join(worlds)}. Choose one world.")
    labelled_play(chosen)
    return chosen | {
        "world": worlds[0],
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
    if not name:
        found = known.filter(world=world).first() or known.first()
    else:
        found = known.filter(name=clean_name(name, "model")).first()
    if found is None:
        names = ", ".join(known.values_list("name", flat=True)[:12])
        hint = f"The latest are: {names}." if names else "Make one with train_inverse_model."
        raise UserError(f"There is no inverse model {repr(name) if name else 'yet'}. {hint}")
    return found


def _free_name(name: str) -> str:
    name = clean_name(name, "model")
    if InverseModel.objects.filter(name=name).exists():
        raise UserError(f"There is already an inverse model named {name!r}. Choose another name.")
    return name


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
    evaluation = Q(seed__range=(DUEL_SEEDS[0], DUEL_SEEDS[-1]))
    for spec in TASKS.values():
        evaluation |= Q(task__name=spec.name, seed__in=spec.official_seeds)
    return _episodes(chosen).filter(RECORDED).exclude(evaluation)
