"""The run that trains all of an agent's levels on a task's own reward."""

from typing import Any

from jobs.attempts import Attempt
from training.algorithms.hierarchy.learner import HierarchyLearner
from training.algorithms.hierarchy.settings import HierarchySettings
from training.rewarded.orders import task_of
from training.rewarded.running import drive, parent_agent


def train_hierarchy(attempt: Attempt) -> dict[str, Any]:
    asked, seed = attempt.settings, attempt.run.seed
    settings = HierarchySettings(frozenset(asked["without"]), asked["option_steps"] or 0)
    agent = parent_agent(attempt)
    learner = HierarchyLearner(agent, task_of(asked), asked["steps"], seed, settings)
    return drive(attempt, learner, "hierarchical reinforcement learning")
