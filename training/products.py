"""Puts the agent that a run made on record."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from agent.hierarchy import Agent
from agent.outside.team import Team
from jobs.attempts import Attempt
from trajectories.catalogue import name_for_run
from trajectories.checkpoints import checkpoint_address, register_checkpoint
from trajectories.files import scratch_file
from trajectories.models import Policy


@contextmanager
def new_policy(
    attempt: Attempt, agent: Agent | Team, description: str, parent: Policy | None = None
) -> Iterator[dict[str, Any]]:
    """Give the run's result so far, inside the transaction in which the run must finish."""
    with scratch_file("agent.safetensors") as path:
        agent.save(path)
        with attempt.writing():
            name = name_for_run(Policy, attempt.settings["name"], attempt.run.pk)
            policy = register_checkpoint(
                name, path, parent=parent, run=attempt.run, description=description
            )
            yield {
                "policy": policy.name,
                "checkpoint": checkpoint_address(policy),
                "summary": f"Made the policy {policy}. {description}",
                "links": [{"label": f"Open {policy}", "url": policy.get_absolute_url()}],
            }
