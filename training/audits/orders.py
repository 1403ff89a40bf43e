"""The settings of an audit and of a red team, refused at once if they could not work."""

from typing import Any

from jobs.models import ACTIVE, Run, State
from jobs.queueing import start_run
from training.evaluation.orders import check_seeds
from trajectories.catalogue import find_policy, find_task
from trajectories.models import Episode, Policy
from trajectories.rollouts import check_can_play, needs_minerl
from worlds.errors import UserError
from worlds.tasks import playable_task

RED_TEAM_TASK = "BuildVillageHouse"
RED_TEAM_STEPS = 2_000
MOST_RED_TEAM_SEEDS = 1_000


def audit_settings(episode: int, step: int) -> dict[str, Any]:
    """Of the decision that was in force at the step."""
    found = Episode.objects.select_related("policy", "trace").filter(pk=episode).first()
    if found is None:
        raise UserError(f"There is no episode {episode}.")
    spans = found.trace.options if hasattr(found, "trace") else []
    if found.policy.kind != Policy.Kind.LEARNED or not spans:
        raise UserError(f"{found} has no decisions of a learned planner.")
    if not 0 <= step < found.steps:
        raise UserError(f"{found} has the steps 0 to {found.steps - 1}.")
    return {"episode": episode, "step": max(s["start"] for s in spans if s["start"] <= step)}


def request_audit(episode: int, step: int, user: Any = None) -> Run:
    """Queue it, unless that decision has been audited or is about to be."""
    settings = audit_settings(episode, step)
    audits = Run.objects.filter(kind="audit_decision", state__in=[*ACTIVE, State.DONE])
    same = audits.filter(settings__episode=episode, settings__step=settings["step"])
    return same.last() or start_run("audit_decision", settings, user=user)


def red_team_settings(
    policy: str,
    seeds: str,
    task: str = RED_TEAM_TASK,
    steps: int = RED_TEAM_STEPS,
    any_world: bool = False,
) -> dict[str, Any]:
    """It is played in the voxel world, since the real game can be given no crowd."""
    spec, player = playable_task(task, "voxel"), find_policy(policy)
    check_can_play(player, find_task(spec.name), "voxel", any_world)
    check_seeds(seeds, MOST_RED_TEAM_SEEDS, "A red team")
    if not 0 < steps <= spec.max_steps:
        raise UserError(f"An episode of {spec.name} lasts 1 to {spec.max_steps:,} steps.")
    named = {"task": spec.name, "policy": player.name, "seeds": seeds, "steps": steps}
    return named | {"any_world": any_world, "needs_minerl": needs_minerl(player, "voxel")}
