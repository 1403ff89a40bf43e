"""The two small runs that only an ablation needs."""

from dataclasses import replace
from typing import Any

import torch

from agent.hierarchy import Agent
from jobs.attempts import Attempt
from training.products import new_policy
from training.syllabus import Syllabus
from trajectories.catalogue import find_policy
from trajectories.checkpoints import checkpoint_path

_CERTAIN = 20.0  # logits


def demonstrate(attempt: Attempt) -> dict[str, Any]:
    """Record the episodes that every clone will read."""
    episodes = len(Syllabus(attempt.settings, attempt.run.seed, attempt.progress))
    return {"episodes": episodes, "summary": f"{episodes:,} demonstrations are ready to clone."}


def untaught(attempt: Attempt) -> dict[str, Any]:
    """An agent with a clone's sizes and number of options, and nothing that the clone learned."""
    clone = Agent.load(checkpoint_path(find_policy(attempt.settings["policy"])))
    torch.manual_seed(attempt.run.seed)
    agent = Agent(replace(clone.manifest, language=None, made_by="ablate")).eval()
    agent.planner.offered.copy_(clone.planner.offered)
    # An untrained safety filter would stop every attack.
    *_, harmless_or_not = agent.motor.harm.parameters()
    harmless_or_not.data[0] = _CERTAIN
    with new_policy(attempt, agent, "New weights that have learned nothing.") as result:
        return attempt.finish(result)
