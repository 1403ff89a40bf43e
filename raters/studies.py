"""Making, changing, opening and closing studies."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import ProtectedError

from raters.models import Study
from raters.pairing import pair_new_episodes
from raters.serving.ledger import locked, update_wanted
from trajectories.catalogue import clean_name, find_named, find_policy, find_task, known_world
from trajectories.models import Episode, Policy, Task
from worlds.errors import UserError

MAX_POLICIES = 100
# What may be changed after a study is made. Everything else decides which pairs it has.
SETTINGS = (
    "opinions",
    "budget",
    "quota",
    "hourly_pay",
    "ask_rubric",
    "ask_moments",
    "reasons",
    "reason_length",
    "instructions",
    "consent",
    "min_watch_seconds",
    "gold_share",
    "repeat_share",
    "pass_mark",
    "invitation_only",
    "completion_code",
    "partial_code",
    "screen_out_code",
)


def find_study(name: str) -> Study:
    return find_named(Study.objects.all(), name, "study", "create_study")


def create_study(
    name: str,
    task: str,
    policies: Sequence[str],
    *,
    world: str | None = None,
    seeds: Sequence[int] | None = None,
    challenger: str | None = None,
    clip_seconds: int | None = None,
    simulated: bool = False,
    draft: bool = False,
    **settings: Any,
) -> Study:
    """A study of these policies' episodes, present and to come, with any of `SETTINGS`.

    With a `challenger`, it asks whether that policy beats the other, and stops by itself.
    """
    name, of_task = clean_name(name, "study"), find_task(task)
    if not 0 < len(policies) <= MAX_POLICIES:
        raise UserError(f"A study needs 1 to {MAX_POLICIES} policies.")
    names = [*policies, challenger] if challenger else policies
    players = list(dict.fromkeys(map(find_policy, names)))
    if challenger and len(players) != 2:
        raise UserError("A challenger is compared with exactly one other policy.")
    study = Study(
        name=name,
        kind=Study.Kind.DUEL if challenger else Study.Kind.RANKING,
        state=Study.State.DRAFT if draft else Study.State.OPEN,
        task=of_task,
        world=_world(of_task, players, world),
        challenger=find_policy(challenger) if challenger else None,
        seeds=None if seeds is None else list(seeds),
        clip_seconds=clip_seconds,
        simulated=simulated,
    )
    _apply(study, settings)
    with transaction.atomic():
        try:
            study.save()
        except IntegrityError:
            raise UserError(f"There is already a study named {name!r}.") from None
        study.policies.set(players)
        pair_new_episodes(study)
    study.refresh_from_db()
    return study


def change_study(study: Study, **settings: Any) -> None:
    with locked(_served(study).pk) as current:
        opinions = current.opinions
        _apply(current, settings)
        current.save(update_fields=list(settings))
        if current.opinions != opinions:
            update_wanted(current, current.pairs.all())
        if _spent(current):
            current.state = Study.State.CLOSED
    study.refresh_from_db()


def set_state(study: Study, state: str) -> None:
    """Launch, pause, resume or close the study. Answers on their way are stored regardless."""
    if state not in (Study.State.OPEN, Study.State.PAUSED, Study.State.CLOSED):
        raise UserError("A study can be made open, paused or closed.")
    with locked(_served(study).pk) as current:
        if state != Study.State.CLOSED:
            if _spent(current):
                raise UserError("The study has spent its budget. Raise the budget first.")
            current.decided_at = None
        current.state = state
    study.refresh_from_db()


def delete_study(study: Study) -> None:
    with locked(study.pk) as current:
        if current.judgments.exists():
            raise UserError("A study with judgments cannot be deleted. Close it instead.")
        try:
            study.delete()
        except ProtectedError:
            raise UserError("A study that rounds use cannot be deleted. Close it.") from None


def _served(study: Study) -> Study:
    if study.kind == Study.Kind.IMPORTED:
        raise UserError(f"The study {study.name!r} holds imported judgments, and has no raters.")
    return study


def _spent(study: Study) -> bool:
    return study.budget is not None and study.answered >= study.budget


def _apply(study: Study, settings: dict[str, Any]) -> None:
    if unknown := settings.keys() - set(SETTINGS):
        raise TypeError(f"Not settings of a study: {', '.join(sorted(unknown))}")
    for name, value in settings.items():
        if value != value:  # NaN passes every bound
            raise UserError(f"{_label(name)}: Enter a number.")
        setattr(study, name, value)
    checked = {*settings, "clip_seconds"}
    try:
        study.clean_fields(exclude={field.name for field in Study._meta.fields} - checked)
    except ValidationError as error:
        name, messages = next(iter(error.message_dict.items()))
        raise UserError(f"{_label(name)}: {messages[0]}") from None


def _label(setting: str) -> str:
    return setting.replace("_", " ").capitalize()


def _world(task: Task, policies: list[Policy], asked: str | None) -> str:
    if asked:
        return known_world(asked)
    played = Episode.objects.filter(task=task).values_list("world", flat=True).distinct()
    worlds = [set(played.filter(policy=policy)) or {policy.world} for policy in policies]
    shared = set.intersection(*worlds)
    if len(shared) == 1:
        return shared.pop()
    if shared:
        raise UserError("These policies have episodes in both worlds. Name the study's world.")
    where = "; ".join(f"{p.name}: {min(own)}" for p, own in zip(policies, worlds, strict=True))
    raise UserError(f"A pair never mixes worlds, and these policies share none ({where}).")
