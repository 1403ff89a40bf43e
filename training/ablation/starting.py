"""Starting, stopping and resuming an ablation. Loads no torch."""

from dataclasses import asdict, replace
from typing import Any

from django.db.models import Max, QuerySet

from jobs import queueing
from jobs.models import Job
from training.ablation.grid import cloning_of, steps_of
from training.ablation.models import Ablation
from training.ablation.moves import advance, held
from training.ablation.plan import FULL, VARIANTS, Plan
from training.algorithms.rewarded.budget import Budget
from training.cloning_orders import RECORDERS, clonable_episodes, pretraining_settings
from training.evaluation.orders import evaluation_settings
from training.labelling import RECORDED
from training.models import InferredActions
from trajectories.catalogue import find_policy
from worlds.errors import UserError
from worlds.seeds import parse_seeds

State = Ablation.State
MOST_TASKS, MOST_SEEDS = 8, 20
_UNUSED = "ablation-to-come"  # a policy's name, for orders that are only checked


def checked_plan(plan: Plan, *, afresh: bool = False) -> Plan:
    """Refuse now what would fail after hours. `afresh` shares no run with earlier ablations."""
    if not 0 < len(plan.tasks) <= MOST_TASKS:
        raise UserError(f"Name 1 to {MOST_TASKS} tasks.")
    if unknown := [name for name in plan.variants if name not in VARIANTS]:
        raise UserError(
            f"There is no variant {unknown[0][:40]!r}. There are: {', '.join(VARIANTS)}."
        )
    if len(parse_seeds(plan.seeds)) > MOST_SEEDS:
        raise UserError(f"Train with at most {MOST_SEEDS} seeds.")
    Budget(plan.steps)
    for goal in plan.goals:
        pretraining_settings(_UNUSED, **cloning_of(plan, goal.task))
        evaluation_settings(task=goal.task, policy="random", seeds=plan.unseen)
    videos = plan.videos and find_policy(plan.videos).name
    latest = Ablation.objects.order_by("pk").values_list("asked", flat=True).last()
    return replace(
        plan,
        tasks=list(map(str, plan.goals)),
        variants=[name for name in VARIANTS if name == FULL or name in plan.variants],
        videos=videos,
        latest_label=_latest_label(videos, plan) if videos else 0,
        edition=(latest["edition"] if latest else 0) + afresh,
    )


def start_ablation(plan: Plan, user: Any = None) -> Ablation:
    """Queue what a checked plan still needs. One that was started before goes on, or is done."""
    same = Ablation.objects.filter(asked=asdict(plan)).last()
    return resume_ablation(same or Ablation.objects.create(asked=asdict(plan), user=user))


def resume_ablation(ablation: Ablation) -> Ablation:
    with held(ablation.pk) as current:
        if current.state != State.DONE:
            queueing.retry(jobs_of(current))
            current.state, current.error = State.RUNNING, ""
    return advance(ablation.pk)


def stop_ablation(ablation: Ablation) -> Ablation:
    """Cancel the runs that no other ablation is waiting for."""
    with held(ablation.pk) as current:
        if current.running:
            jobs = jobs_of(current)
            for other in Ablation.objects.filter(state=State.RUNNING).exclude(pk=current.pk):
                jobs = jobs.exclude(pk__in=jobs_of(other))
            queueing.cancel(jobs)
            current.state = State.STOPPED
    return current


def jobs_of(ablation: Ablation) -> QuerySet[Job]:
    return Job.objects.filter(run__shared__key__in=[step.key for step in steps_of(ablation.plan)])


def _latest_label(policy: str, plan: Plan) -> int:
    for goal in plan.goals:
        recorded = clonable_episodes(goal.task, policy, "voxel").filter(RECORDED)
        if policy in RECORDERS or recorded.exists():
            raise UserError(
                f"Episodes of {policy} on {goal.task} have recorded actions, so they are "
                "demonstrations. Name a policy of bare videos that label_videos has labelled."
            )
        pretraining_settings(_UNUSED, [goal.task], [policy])
    labels = InferredActions.objects.filter(episode__policy__name=policy)
    return int(labels.aggregate(latest=Max("pk"))["latest"] or 0)
