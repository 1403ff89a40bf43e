"""Takes a learner through its budget as a run: progress, curves, snapshots and the new policy."""

import time
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from agent.hierarchy import Agent
from jobs.attempts import Attempt
from training.algorithms.rewarded.budget import MAX_WORLD_STEPS
from training.algorithms.rewarded.curve import RECENT
from training.algorithms.rewarded.learner import Learner
from training.products import new_policy
from training.rewarded.orders import forecast
from trajectories.catalogue import find_policy
from trajectories.checkpoints import checkpoint_address, checkpoint_path

SNAPSHOT_SECONDS = 30.0  # the most work that a kill loses, beside the episodes under way
_UNSIGNED = ("name", "policy")  # settings that mean nothing to whoever is handed the checkpoint


def parent_agent(attempt: Attempt) -> Agent:
    settings = attempt.settings
    return Agent.load(checkpoint_path(find_policy(settings["policy"])), settings["task"])


def drive(attempt: Attempt, learner: Learner, method: str) -> dict[str, Any]:
    """`method` says how it was trained, as in "starter after 200,000 steps of PPO"."""
    settings, budget, curve = attempt.settings, learner.budget, learner.playground.curve
    if snapshot := attempt.latest_snapshot():
        learner.restore(snapshot)
    expected, before = forecast(attempt.job.kind, budget.steps), budget.spent
    began = saved_at = time.monotonic()
    for points in learner.run():
        if curve.outcomes:
            latest = curve.at(budget.spent)
            points |= {name: latest[name] for name in ("success", "return", "episode_steps")}
        attempt.log(budget.spent, **points)
        left = expected.in_words(1 - budget.share)
        attempt.progress(budget.share, f"{budget.spent:,} steps played; {left} left")
        if budget.left and time.monotonic() - saved_at >= SNAPSHOT_SECONDS:
            with attempt.new_snapshot() as path:
                learner.save(path)
            saved_at = time.monotonic()

    parent, learning = find_policy(settings["policy"]), curve.summary(budget.spent)
    outcome = {
        "steps": budget.spent,
        "world_steps": budget.lifetime,
        "learning": learning,
        "pace": expected.measured({"new": budget.spent - before}, 0.0, time.monotonic() - began),
        "parent_checkpoint": checkpoint_address(parent),
    }
    goal = settings["task"] + (f" until {settings['until']}" if settings["until"] else "")
    description = f"{parent} after {budget.spent:,} steps of {method} on {goal}."
    with new_policy(attempt, learner.product(_command(attempt)), description, parent) as result:
        both = {"task": settings["task"], "policy": result["policy"], "against": parent}
        url = f"{reverse('training:evaluate')}?{urlencode(both)}"
        result["links"].insert(0, {"label": f"Compare it with {parent}", "url": url})
        used = f"It has used {budget.lifetime:,} of its {MAX_WORLD_STEPS:,} world steps."
        result["summary"] += f"\n{_how_it_went(learning)}\n{used}"
        return attempt.finish(result | outcome)


def _how_it_went(learning: dict[str, Any]) -> str:
    if not learning["episodes"]:
        return "No episode ended within the budget. Train for longer, or on shorter episodes."
    if learning["first_success"] is None:
        return f"None of its {learning['episodes']:,} episodes succeeded."
    last, recent = learning["points"][-1], min(learning["episodes"], RECENT)
    return (
        f"The first success came after {learning['first_success']:,} steps, and "
        f"{last['success']:.0%} of the last {recent} episodes succeeded."
    )


def _command(attempt: Attempt) -> str:
    given = {name: value for name, value in attempt.settings.items() if name not in _UNSIGNED}
    flags = (
        f"--{name.replace('_', '-')} {' '.join(value) if isinstance(value, list) else value}"
        for name, value in given.items()
        if value
    )
    return f"{attempt.job.kind} {' '.join(flags)} --seed {attempt.run.seed}"
