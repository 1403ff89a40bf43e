"""The flat baselines: a one-level clone, tuned on the task's reward by A2C or PPO."""

import numpy as np

from agent.hierarchy import Agent
from training.algorithms.rewarded.learner import Learner
from training.algorithms.rewarded.motor_tuning import MotorTuning
from training.algorithms.rewarded.settings import MotorSettings, Schedule
from worlds.tasks import TaskSpec


class FlatLearner(Learner):
    def __init__(
        self,
        agent: Agent,
        task: TaskSpec,
        steps: int,
        seed: int,
        schedule: Schedule,
        motor: MotorSettings,
    ) -> None:
        super().__init__(agent, task, steps, seed, schedule)
        self.motor = MotorTuning(agent.manifest, self.levels, motor)

    def learn(self, rows: np.ndarray, pace: float, rng: np.random.Generator) -> dict[str, float]:
        rows["goal"] = 0  # the policy is deaf to it, and to the critic it would be noise
        return self.motor.learn(rows, rows["reward"], pace, rng)
