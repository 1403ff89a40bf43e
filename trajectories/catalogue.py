"""Finding tasks, policies and other rows by the names that people type, and adding new ones."""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.db import models

from trajectories.models import MAX_NAME, MAX_TEXT, Policy, Task
from trajectories.outside import record_outside_policies
from worlds.errors import UserError
from worlds.tasks import TASKS, WORLDS, canonical_task_name

SHIPPED_POLICIES = {
    "starter": (Policy.Kind.LEARNED, "The shipped agent, cloned from the coach."),
    "coach": (Policy.Kind.SCRIPTED, "Scripted play that acts only on what is in view."),
    "teacher": (Policy.Kind.SCRIPTED, "Scripted play that sees the world's state."),
    "random": (Policy.Kind.SCRIPTED, "Presses keys and moves the mouse at random."),
}
NAMES_LISTED = 12  # in a message about an unknown one

Named = TypeVar("Named", bound=models.Model)


def record_built_ins(**_: Any) -> None:
    """Run after every migration, so that a new version's tasks appear by themselves."""
    for spec in TASKS.values():
        Task.objects.update_or_create(name=spec.name, defaults={"goal": spec.goal})
    for name, (kind, description) in SHIPPED_POLICIES.items():
        fields = {"kind": kind, "world": "voxel", "description": description}
        Policy.objects.get_or_create(name=name, defaults=fields)


def clean_name(name: str, noun: str) -> str:
    """A name that can be stored, printed and typed again."""
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise UserError(
            f"{_a(noun).capitalize()}'s name must be 1 to {MAX_NAME} printable characters."
        )
    return name


def known_world(world: str) -> str:
    if world not in WORLDS:
        raise UserError(f"There is no world {world[:40]!r}. There are: {', '.join(WORLDS)}.")
    return world


def only_world(worlds: Iterable[str]) -> str:
    """The world of some episodes, or nothing if there are none. Worlds are never mixed."""
    distinct = sorted(set(worlds))
    if len(distinct) > 1:
        raise UserError(f"These episodes come from {' and '.join(distinct)}. Choose one world.")
    return "".join(distinct)


def find_named(known: models.QuerySet[Named], name: str, noun: str, command: str) -> Named:
    """The row of this name, among those that `command` makes."""
    found = known.filter(name=clean_name(name, noun)).first()
    if found is None:
        names = ", ".join(known.order_by("-pk").values_list("name", flat=True)[:NAMES_LISTED])
        hint = f"The latest are: {names}." if names else f"Make one with {command}."
        raise UserError(f"There is no {noun} {name!r}. {hint}")
    return found


def free_name(model: type[models.Model], name: str, noun: str) -> str:
    """The name, if a new row may take it. Ask before a run, and use `name_for_run` after it."""
    name = clean_name(name, noun)
    if model._default_manager.filter(name=name).exists():
        raise UserError(f"There is already {_a(noun)} named {name!r}. Choose another name.")
    return name


def name_for_run(model: type[models.Model], name: str, run: int) -> str:
    """The name that was asked for, or one like it: work is kept even if that was taken since."""
    return f"{name[:80]}-{run}" if model._default_manager.filter(name=name).exists() else name


def find_task(name: str) -> Task:
    """By its name in any letter case, or by MineRL's id."""
    name = clean_name(canonical_task_name(name), "task")
    task = Task.objects.filter(name__iexact=name).first()
    if task is None:
        raise _unknown("task", name, Task.objects.all())
    return task


def find_policy(name: str) -> Policy:
    name = clean_name(name, "policy")
    named = Policy.objects.filter(name=name)
    if (policy := named.first()) is None:
        record_outside_policies()
        policy = named.first()
    if policy is None:
        raise _unknown("policy", name, Policy.objects.all())
    return policy


def add_task(name: str, goal: str = "") -> Task:
    """A task of the operator's own, for imported video."""
    name = clean_name(canonical_task_name(name), "task")
    if len(goal) > MAX_TEXT:
        raise UserError(f"A task's goal may be at most {MAX_TEXT:,} characters.")
    task, created = Task.objects.get_or_create(
        name__iexact=name, defaults={"name": name, "goal": goal}
    )
    if not created:
        raise UserError(f"There is already a task named {task.name!r}.")
    return task


def policy_named(name: str, world: str) -> Policy:
    """The policy of this name, put on record as an external one if it is new."""
    name = clean_name(name, "policy")
    return Policy.objects.get_or_create(name=name, defaults={"world": known_world(world)})[0]


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _unknown(noun: str, name: str, known: models.QuerySet[Any]) -> UserError:
    names = list(known.values_list("name", flat=True)[: NAMES_LISTED + 1])
    listed = ", ".join(names[:NAMES_LISTED]) + (" and more" if len(names) > NAMES_LISTED else "")
    return UserError(f"There is no {noun} {name!r}. There are: {listed}.")
