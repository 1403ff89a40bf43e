"""Starting, stopping, resuming and concluding an improvement. Loads no torch."""

from dataclasses import asdict, dataclass
from typing import Any

from django.db import transaction

from jobs import queueing
from jobs.models import Job
from raters.models import Study
from raters.serving.ledger import locked
from raters.simulation import check_for_simulation, check_simulation
from raters.studies import find_study
from rewardmodel.evidence import FEWEST_JUDGMENTS
from training.orders import DEFAULT_STEPS, MAX_TUNING_STEPS, check_tunable
from training.rounds import stages
from training.rounds.batches import MAX_SEEDS
from training.rounds.models import Improvement
from training.rounds.rating import close_duel
from trajectories.catalogue import find_policy
from worlds.errors import UserError

State = Improvement.State

MAX_ROUNDS = 100
JUDGMENTS, MAX_JUDGMENTS = 300, 100_000
# An episode of the real game takes minutes, and one of the voxel world under a second.
RATED_SEEDS = {"voxel": 150, "minerl": 50}
DUEL_SEEDS = {"voxel": 200, "minerl": 60}


@dataclass(frozen=True)
class Plan:
    """What is None takes the default of the study's world."""

    rounds: int = 1
    judgments: int = JUDGMENTS
    simulate: str = ""
    rated_seeds: int | None = None
    duel_seeds: int | None = None
    steps: int | None = None
    seed: int = 0


def start_improvement(
    study: str, policy: str, plan: Plan, user: Any = None, *, resume: bool = False
) -> Improvement:
    """Queue the first round. With `resume`, an unfinished one of the same plan goes on instead."""
    found, first = find_study(study), find_policy(policy)
    if found.kind != Study.Kind.RANKING or found.task is None:
        raise UserError(
            f"Rounds need a study that ranks policies, and {found.name!r} is {found.kind}."
        )
    check_tunable(first, found.task, found.world)
    fields = _checked(plan, found) | {"study": found, "policy": first}
    with transaction.atomic():
        with locked(found.pk):
            same = Improvement.objects.filter(**fields).exclude(state=State.DONE).last()
            if not (resume and same):
                _check_free(found)
                same = None
                improvement = Improvement.objects.create(champion=first, user=user, **fields)
        if same:
            return resume_improvement(same)
        stages.begin_round(improvement)
    return improvement


def stop_improvement(improvement: Improvement) -> Improvement:
    """Cancel its work. Its studies stay as they are, and it can be resumed."""
    with stages.held(improvement.pk) as current:
        if current.running:
            queueing.cancel(Job.objects.filter(rounds__improvement=current))
            current.state = State.STOPPED
    return current


def resume_improvement(improvement: Improvement) -> Improvement:
    with stages.held(improvement.pk) as current:
        if current.state == State.DONE:
            raise UserError(f"{current} is over. Start another from its champion.")
        if not current.running:
            _check_free(current.study)
        queueing.retry(Job.objects.filter(rounds__improvement=current))
        current.state, current.error = State.RUNNING, ""
    return current


def conclude_improvement(improvement: Improvement) -> Improvement:
    """End it with the champion that it has, and report the rounds that are over."""
    with stages.held(improvement.pk) as current:
        if current.state != State.DONE:
            queueing.cancel(Job.objects.filter(rounds__improvement=current))
            if duel := current.rounds.latest("number").duel:
                close_duel(duel)
            stages.conclude(current)
    return current


def _check_free(study: Study) -> None:
    if other := study.improvements.filter(state=State.RUNNING).first():
        raise UserError(
            f"{other} is already running on the study {study.name!r}. Stop it first, "
            f"at {other.get_absolute_url()} in the console."
        )


def _checked(plan: Plan, study: Study) -> dict[str, Any]:
    """The plan as an Improvement's fields."""
    defaults = {"rated_seeds": RATED_SEEDS, "duel_seeds": DUEL_SEEDS, "steps": DEFAULT_STEPS}
    fields = asdict(plan)
    fields |= {name: each[study.world] for name, each in defaults.items() if fields[name] is None}
    bounds = {
        "rounds": (1, MAX_ROUNDS),
        "judgments": (FEWEST_JUDGMENTS, MAX_JUDGMENTS),
        "rated_seeds": (2, MAX_SEEDS),
        "duel_seeds": (1, MAX_SEEDS),
        "steps": (0, MAX_TUNING_STEPS),
    }
    for name, (least, most) in bounds.items():
        if not least <= fields[name] <= most:
            raise UserError(f"The {name.replace('_', ' ')} must be {least} to {most:,}.")
    if plan.simulate:
        check_simulation(plan.judgments, plan.simulate)
        check_for_simulation(study)
        if study.world != "voxel":
            raise UserError("Simulated raters need the voxel world's judge.")
    elif study.simulated:
        raise UserError(
            f"The study {study.name!r} has simulated raters, and people cannot join it. "
            "Say which kind goes on rating (--simulate)."
        )
    fields["planned_rounds"] = fields.pop("rounds")
    return fields
