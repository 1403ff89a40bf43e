"""Moves an ablation on, by starting each run whose needs are met.

Nothing runs between moves, so waiting holds no worker, and any process can make the next one.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import Error, transaction

from jobs.models import Run
from jobs.models import State as JobState
from jobs.queueing import start_run
from training.ablation.forecast import work_of
from training.ablation.grid import Step, steps_of
from training.ablation.models import Ablation, SharedRun, runs_of
from training.ablation.report import report_of
from training.cloning_orders import pretraining_settings
from training.evaluation.orders import evaluation_settings
from training.flat.orders import flat_settings
from training.hierarchy.orders import hierarchy_settings
from worlds.errors import UserError

log = logging.getLogger(__name__)

State = Ablation.State
# Each kind's settings, from its new policy's name, the policy that it is given, and the rest.
_ORDERS: dict[str, Callable[..., dict[str, Any]]] = {
    "demonstrate": lambda name, _, **rest: pretraining_settings(name, **rest),
    "pretrain": lambda name, policy, **rest: pretraining_settings(name, start_from=policy, **rest),
    "untaught": lambda name, policy: {"name": name, "policy": policy},
    "train_flat": lambda name, policy, **rest: flat_settings(name=name, policy=policy, **rest),
    "train_hierarchy": lambda name, policy, **rest: hierarchy_settings(
        name=name, policy=policy, **rest
    ),
    "evaluate": lambda _, policy, **rest: evaluation_settings(policy=policy, **rest),
}


@contextmanager
def held(ablation_id: int) -> Iterator[Ablation]:
    """The ablation as it now stands, held against other writers, and saved on leaving."""
    with transaction.atomic():
        ablation = Ablation.objects.select_for_update().get(pk=ablation_id)
        before = ablation.state
        yield ablation
        if ablation.state != before:
            ablation.save()


def advance_all() -> None:
    for pk in Ablation.objects.filter(state=State.RUNNING).values_list("pk", flat=True):
        advance(pk)


def advance(ablation_id: int) -> Ablation:
    """A run that fails holds up only what needs it. The ablation ends once nothing can go on."""
    with held(ablation_id) as ablation:
        try:
            if ablation.running:
                with transaction.atomic():
                    _move(ablation)
        except Error:
            raise  # the database's troubles pass, and the next call makes the move
        except Exception as error:
            if not isinstance(error, UserError):
                log.exception("%s failed", ablation)
            ablation.state, ablation.error = State.FAILED, str(error) or repr(error)
    return ablation


def _move(ablation: Ablation) -> None:
    steps, runs = steps_of(ablation.plan), runs_of(ablation.plan)
    done = {key for key, run in runs.items() if run.state == JobState.DONE}
    for step in steps:
        if step.key not in runs and all(need.key in done for need in step.needs):
            runs[step.key] = _start(ablation, step, runs)
    if any(run.active for run in runs.values()):
        return
    if failed := next((run for run in runs.values() if run.state == JobState.FAILED), None):
        ablation.state, ablation.error = State.FAILED, f"{failed} failed: {failed.error}"
    elif len(done) < len(steps):
        ablation.state = State.STOPPED
    else:
        ablation.state, ablation.report = State.DONE, report_of(ablation.plan, runs)


def _start(ablation: Ablation, step: Step, runs: dict[str, Run]) -> Run:
    given = step.policy_from and runs[step.policy_from.key].result["policy"]
    settings = _ORDERS[step.kind](step.name, given, **step.asked)

    def run() -> Run:
        return start_run(step.kind, settings, seed=step.seed, user=ablation.user)

    # If another ablation starts it at the same moment, this one's run is rolled back.
    new = {"run": run, "work": work_of(step, ablation.plan)}
    return SharedRun.objects.get_or_create(key=step.key, defaults=new)[0].run
