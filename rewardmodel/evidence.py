"""Which judgments a reward model learns from: one task, one world, one kind of rater."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Max, Q, QuerySet

from raters.duels import DUEL_SPAN
from raters.models import DECIDED, Judgment, Study, counted_judgments
from raters.studies import find_study
from rewardmodel.demonstrations import demonstrated, demonstration_pairs
from rewardmodel.models import EncoderKind, RewardModel, find_reward_model
from trajectories.catalogue import find_task, free_name
from trajectories.models import Task
from worlds.errors import UserError
from worlds.tasks import TASKS

FEWEST_JUDGMENTS = 10
ENCODER = EncoderKind.MEASURES.value  # unless another is asked for


@dataclass(frozen=True)
class Pool:
    """Judgments that may be fitted together."""

    task: Task
    world: str
    simulated: bool
    judgments: QuerySet[Judgment]
    count: int
    decided: int
    latest: int  # the newest one's id

    def __str__(self) -> str:
        raters = "simulated raters" if self.simulated else "people"
        return f"{self.task} in the {self.world} world, by {raters}"

    @property
    def missing(self) -> int:
        return max(FEWEST_JUDGMENTS - self.count, 0 if self.decided else 1)


def pools(study: Study | None = None, official_seeds: bool = False) -> list[Pool]:
    """Those large enough come first, then people's before simulated ones, then the newest."""
    found = []
    for simulated in [study.simulated] if study else [False, True]:
        usable = _with_footage(study, simulated)
        if not official_seeds:
            usable = usable.exclude(_on_official_seeds())
        groups = usable.values_list("task", "study__world").order_by()
        counts = (Count("pk"), Count("pk", filter=Q(verdict__in=DECIDED)), Max("pk"))
        named = dict(zip(("count", "decided", "latest"), counts, strict=True))
        for task, world, *totals in groups.annotate(**named):
            judgments = usable.filter(task=task, study__world=world)
            found.append(Pool(Task.objects.get(pk=task), world, simulated, judgments, *totals))
    return sorted(found, key=lambda pool: (pool.missing > 0, pool.simulated, -pool.latest))


def choose_pool(settings: dict[str, Any]) -> Pool:
    """The first pool that the settings of a fit allow, if it is large enough."""
    study = find_study(settings["study"]) if settings["study"] else None
    task = find_task(settings["task"]) if settings["task"] else None
    world, shown = settings["world"], settings.get("demonstrations")
    if shown:
        if study:
            task, world = task or study.task, world or study.world
        task, world = demonstrated(shown, task, world)
    fitting = [
        pool
        for pool in pools(study, settings["official_seeds"])
        if task in (None, pool.task)
        and world in (None, pool.world)
        and settings["simulated"] in (None, pool.simulated)
    ]
    if fitting and (shown or not fitting[0].missing):
        return fitting[0]
    if task and shown:
        return Pool(task, world, False, Judgment.objects.none(), 0, 0, 0)
    if not fitting:
        shortfall = f"There are no judgments to learn from, so it needs {FEWEST_JUDGMENTS} more."
    elif fitting[0].count >= FEWEST_JUDGMENTS:
        shortfall = f"Every judgment of {fitting[0]}, is a tie. It needs 1 more with a winner."
    else:
        shortfall = (
            f"A reward model needs {fitting[0].missing} more judgments of {fitting[0]}: "
            f"there are {fitting[0].count} of {FEWEST_JUDGMENTS}."
        )
    raise UserError(shortfall + _left_out(study, settings["official_seeds"]))


def fit_settings(
    study: str | None = None,
    name: str | None = None,
    task: str | None = None,
    world: str | None = None,
    simulated: bool | None = None,
    official_seeds: bool = False,
    encoder: str | None = None,
    demonstrations: str | None = None,
    repeat: str | None = None,
) -> dict[str, Any]:
    """The settings of a `train_reward_model` run, refused now if it could not work."""
    name = name and free_name(RewardModel, name, "reward model")
    settings: dict[str, Any] = {"study": study, "task": task, "world": world}
    settings |= {"simulated": simulated, "official_seeds": official_seeds}
    settings |= {"encoder": encoder, "demonstrations": demonstrations}
    if repeat:
        if any(settings.values()):
            raise UserError("A repeat takes everything but its name from the first model.")
        if not (first := find_reward_model(repeat)).recipe:
            raise UserError(f"{first} was fitted by an older version, which kept no recipe.")
        return {"name": name, "repeat": first.name}
    if encoder not in (None, *EncoderKind.values):
        raise UserError(f"There is no encoder {encoder!r}. Use {', '.join(EncoderKind.values)}.")
    pool = choose_pool(settings)
    if demonstrations:
        demonstration_pairs(demonstrations, pool.task, pool.world)
    chosen = {"task": pool.task.name, "world": pool.world, "simulated": pool.simulated}
    return settings | chosen | {"name": name, "encoder": encoder or ENCODER}


def _with_footage(study: Study | None, simulated: bool) -> QuerySet[Judgment]:
    judgments = counted_judgments(study, simulated=simulated).exclude(pair=None)
    # A duel is the proof of a policy, so it teaches only when it is asked for by name.
    if study and study.kind == Study.Kind.DUEL:
        return judgments
    proofs = (Q(**{f"pair__episode_{side}__seed__range": DUEL_SPAN}) for side in "ab")
    return judgments.exclude(Q(study__kind=Study.Kind.DUEL) | Q(*proofs, _connector=Q.OR))


def _on_official_seeds() -> Q:
    official = Q(pk__in=[])
    for spec in TASKS.values():
        for side in ("a", "b"):
            seeds = {f"pair__episode_{side}__seed__in": spec.official_seeds}
            official |= Q(task__name=spec.name, **seeds)
    return official


def _left_out(study: Study | None, official_seeds: bool) -> str:
    simulated = bool(study and study.simulated)
    notes = ""
    if bare := counted_judgments(study, simulated=simulated).filter(pair=None).count():
        notes += f" {bare:,} imported ones have no video."
    official = _with_footage(study, simulated).filter(_on_official_seeds())
    if not official_seeds and (kept := official.count()):
        notes += (
            f" {kept:,} on BASALT's official seeds are kept for evaluation; "
            "--official-seeds trains on them too."
        )
    return notes
