"""Tunes the planner against a learned reward. It reads no verdict and trains no lower level."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel

from agent.hierarchy import Agent
from agent.memory import TICK
from agent.tables import SEATS, Table, advance_all
from rewardmodel.features import STRIDE
from rewardmodel.reward import Reward
from training.algorithms.experience import Experience, experience_of
from training.algorithms.planner_learning import Learner, LearningSettings
from worlds.seeds import TRAINING_SEEDS
from worlds.tasks import TaskSpec

Report = Callable[[int, dict[str, float]], None]  # world steps so far, and the curves' new points
_ROUNDS = 20 * TICK
_SETTLING = 0.65  # the share of the budget after which the planner's weights are averaged


@dataclass(frozen=True)
class TuningSettings:
    steps: int  # of the world; the episodes under way by then are played to their end
    episodes_per_update: int = 24
    pessimism: float = 1.0  # ensemble deviations taken off the reward
    learning: LearningSettings = field(default_factory=LearningSettings)


def tune(
    agent: Agent,
    task: TaskSpec,
    reward: Reward,
    settings: TuningSettings,
    seed: int,
    report: Report,
) -> None:
    """Change `agent.planner` in place."""
    cores = torch.get_num_threads()
    rng, *table_rngs = np.random.default_rng(seed).spawn(1 + cores)
    seats = min(SEATS, math.ceil(settings.steps / (cores * 5 * task.max_steps)))
    tables = [Table(agent, task, _seeds(each), seats, STRIDE) for each in table_rngs]
    learner = Learner(agent, settings.learning, rng)
    fresh: list[Experience] = []
    # Each update also wanders by the luck of its episodes, and the late ones' mean cancels that.
    settled = AveragedModel(agent.planner)
    while playing := [table for table in tables if not table.done]:
        for play in advance_all(playing, _ROUNDS):
            fresh.append(experience_of(play, task.max_steps, reward, settings.pessimism))
        steps, curves = sum(table.steps for table in tables), {}
        if steps >= settings.steps:
            for table in tables:
                table.seeds = iter(())
        # Those that end last are the longest, so they are learned from only with all the rest.
        due = len(fresh) >= settings.episodes_per_update and steps < settings.steps
        if due or (fresh and all(table.done for table in tables)):
            curves, fresh = learner.learn(fresh, steps / settings.steps), []
            if steps >= _SETTLING * settings.steps:
                settled.update_parameters(agent.planner)
        report(steps, curves)
    agent.planner.load_state_dict(settled.module.state_dict())


def _seeds(rng: np.random.Generator) -> Iterator[int]:
    while True:
        yield int(rng.integers(TRAINING_SEEDS.start, TRAINING_SEEDS.stop))
