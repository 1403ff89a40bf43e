"""The loop of every run on a rewarded task: play a little, learn from it, until the budget ends."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from agent.hierarchy import Agent
from agent.threads import one_thread
from training.algorithms.rewarded.budget import Budget
from training.algorithms.rewarded.curve import Outcome
from training.algorithms.rewarded.playground import Playground
from training.algorithms.rewarded.settings import Schedule
from worlds.tasks import TaskSpec


class Learner(nn.Module):
    """A subclass adds its parts as modules, which is what gets them saved, and writes `learn`."""

    def __init__(
        self, agent: Agent, task: TaskSpec, steps: int, seed: int, schedule: Schedule
    ) -> None:
        super().__init__()
        torch.manual_seed(seed)  # of the critics' first weights
        self.agent, self.budget = agent, Budget(steps, agent.manifest.world_steps)
        self.task = agent.task_index(task.name)
        self.levels = agent.specialists[task.name] = agent.levels_for(self.task).copy()
        self.playground = Playground(agent, task, self.budget, schedule.seats, seed)
        self._seed, self._schedule = seed, schedule

    def learn(self, rows: np.ndarray, pace: float, rng: np.random.Generator) -> dict[str, float]:
        """Learn from the latest stretches, and give points for the curves.

        `pace` scales the actors' rates: it is 0 while the critics warm, then falls from 1 to 0.
        """
        raise NotImplementedError

    def run(self) -> Iterator[dict[str, float]]:
        """Pause after each lesson, where it can be saved."""
        budget, schedule = self.budget, self._schedule
        warming = min(schedule.warming * budget.steps, schedule.longest_warming)
        while budget.left:
            before, rows = budget.spent, self.playground.play(schedule.rounds)
            rng = np.random.default_rng([self._seed, budget.lifetime])
            pace = 0.0 if before < warming else (budget.steps - before) / (budget.steps - warming)
            points, acted = {}, rows[["reward", "rut"]][rows["acted"]]
            # The last scraps of the budget are too few to learn from.
            if len(acted) >= schedule.seats * schedule.rounds / 4:
                with one_thread():
                    points = self.learn(rows, pace, rng)
                points["reward in 1,000 steps"] = 1e3 * float(acted["reward"].mean())
                points["share of steps in a rut"] = float(acted["rut"].mean())
            yield points

    def product(self, made_by: str) -> Agent:
        steps = self.budget.lifetime
        self.agent.manifest = replace(self.agent.manifest, made_by=made_by, world_steps=steps)
        return self.agent

    def save(self, path: Path) -> None:
        """All but the episodes under way, whose seats start afresh when it is restored."""
        tensors = {name: each.contiguous().clone() for name, each in self.state_dict().items()}
        standing = [self.budget.spent, self.playground.curve.outcomes]
        save_file(tensors, path, {"standing": json.dumps(standing)})

    def restore(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            self.budget.spent, outcomes = json.loads(file.metadata()["standing"])
        self.playground.curve.outcomes = [Outcome(*outcome) for outcome in outcomes]
        self.load_state_dict(load_file(path))
