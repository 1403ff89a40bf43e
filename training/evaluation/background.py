"""What is on record of a policy apart from its play: how it learned, and what raters think."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Q

from jobs.models import Run
from raters.scope import Scope
from trajectories.catalogue import find_task
from trajectories.models import Policy
from worlds.errors import UserError


def learning_of(policy: Policy, task: str) -> dict[str, Any] | None:
    """The curve of the latest run in its line that learned this task from its reward."""
    for made, run in _makers(policy):
        if "learning" in run.result and run.settings.get("task") == task:
            origin = {"run": run.pk, "policy": made.name, "until": run.settings.get("until", "")}
            return origin | dict(run.result["learning"])
    return None


def seen_seeds(policy: Policy, seeds: Sequence[int]) -> int:
    """How many of these it, or an ancestor, was tuned on stored episodes of."""
    seen = {seed for _, run in _makers(policy) for seed in run.result.get("stored_seeds", ())}
    return len(seen.intersection(seeds))


def _makers(policy: Policy | None) -> Iterator[tuple[Policy, Run]]:
    while policy:
        if policy.run:
            yield policy, policy.run
        policy = policy.parent


def preference_of(policy: str, task: str, world: str) -> dict[str, Any] | None:
    """Its place on the task's leaderboard: by people, or if none rated it, by simulated raters."""
    for simulated in (False, True):
        scope = Scope(None, find_task(task), world, simulated)
        about_it = scope.judgments().filter(Q(policy_a__name=policy) | Q(policy_b__name=policy))
        if about_it.exists() and (place := _place(policy, scope)):
            return place
    return None


def _place(policy: str, scope: Scope) -> dict[str, Any] | None:
    from raters.standings import leaderboard  # scipy, which a policy that nobody rated is spared

    try:
        board = leaderboard(scope)
    except UserError:  # too many policies to rank, which must not cost the evaluation
        return None
    for rank, standing in enumerate(board.standings, 1):
        if standing.policy == policy:
            shown = ("score", "low", "high", "judgments")
            place = {"simulated": scope.simulated, "rank": rank, "of": len(board.standings)}
            return place | {name: getattr(standing, name) for name in shown}
    return None
