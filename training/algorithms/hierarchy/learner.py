"""One lesson for all three levels, from the stretches just played and from the replay."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from agent.hierarchy import Agent
from training.algorithms.hierarchy.correction import corrected, rivals, throughout
from training.algorithms.hierarchy.curiosity import Curiosity
from training.algorithms.hierarchy.directions import Director
from training.algorithms.hierarchy.goal_reward import goal_rewards
from training.algorithms.hierarchy.option_values import OptionValues
from training.algorithms.hierarchy.planning import PlannerGradient, choice_of
from training.algorithms.hierarchy.replay import Replay, Windows
from training.algorithms.hierarchy.settings import HierarchySettings
from training.algorithms.hierarchy.soft_actor import SoftActorCritic
from training.algorithms.hierarchy.terminations import (
    ending_chances,
    termination_loss,
    terminations,
)
from training.algorithms.policy_gradient import divergence
from training.algorithms.rewarded.learner import Learner
from training.algorithms.rewarded.motor_tuning import MotorTuning
from training.algorithms.rewarded.networks import Adam, as_played
from training.algorithms.rewarded.ruts import pull
from training.algorithms.rewarded.stretches import column, intent_before, intent_of, ticks_of
from worlds.tasks import TaskSpec

_OF_THE_PLANNER = {"planner_gradient", "entropy", "option_values", "terminations", "correction"}


class HierarchyLearner(Learner):
    def __init__(
        self, agent: Agent, task: TaskSpec, steps: int, seed: int, settings: HierarchySettings
    ) -> None:
        super().__init__(agent, task, steps, seed, settings.schedule)
        self.levels = self.levels._replace(option_steps=settings.option_steps)
        agent.specialists[task.name], manifest = self.levels, agent.manifest
        idle = _OF_THE_PLANNER if manifest.levels < 3 else set()
        idle = idle | {"terminations"} if settings.option_steps else idle
        self._settings = settings = replace(settings, without=settings.without | idle)
        self._clone, own, uses = self.levels.copy(), settings.skills, settings.uses
        self.playground.testing = own.testing * uses("subgoal_testing")

        self.replay = Replay(manifest, settings.replay, uses("priorities"))
        self.planner = PlannerGradient(agent.planner, self.task, settings)
        self.option_values = OptionValues(manifest, settings)
        self.value_steps = Adam(self.option_values.parameters(), settings.critic_rate)
        self.director = Director(manifest, own.horizon, settings.critic_rate)
        purse = own.curiosity * steps * uses("curiosity")
        self.curiosity = Curiosity(manifest, purse, settings.critic_rate)
        self.soft_actor = SoftActorCritic(manifest, settings)
        self.skill_steps = Adam(self.levels.skills.parameters(), own.rate)
        to_clone, to_any = settings.pulls(settings.motor.kl_weight, settings.motor.rut_weight)
        motor = replace(settings.motor, kl_weight=to_clone, rut_weight=to_any)
        self.motor = MotorTuning(manifest, self.levels, motor)

    def learn(self, rows: np.ndarray, pace: float, rng: np.random.Generator) -> dict[str, float]:
        settings, ticks = self._settings, self.replay.widened(ticks_of(rows))
        ticks["planned"] = self.planner.cloned(ticks)
        ticks["bonus"] = self.curiosity.pay(ticks, self.budget.share)
        self.replay.add(ticks)
        with torch.no_grad():
            planned = self.planner(ticks)
            worths = self.option_values(ticks, planned)
        ending = ending_chances(self.levels, ticks, intent_before(ticks))
        returns = self.option_values.fresh_returns(ticks, worths, ending)
        gaps = returns - worths.state[:, 0]
        going_on = worths.advantage(choice_of(intent_before(ticks))).sum(1)

        points: dict[str, float] = {}
        acted = rng.permutation(np.flatnonzero(ticks["acted"]))
        for part in np.array_split(acted, min(settings.updates, len(acted))):
            windows = self.replay.sample(rng)
            loss = self.option_values.fresh_loss(ticks[part], planned[part], returns[part])
            loss += settings.planner.replay_weight * self._replayed_options(windows, rng)
            self.value_steps.descend(loss)
            points = self._teach_skills(windows, ticks[part], going_on[part], pace, rng)
        if settings.uses("directions"):
            self.director.learn(ticks, gaps)
        if pace and ticks["decided"][acted].any():
            points |= self.planner.learn(ticks[acted], gaps[acted], pace)
        if settings.uses("motor_tuning"):
            dense = settings.uses("goal_reward") * settings.goal_weight * goal_rewards(rows)
            points |= self.motor.learn(rows, rows["reward"] + dense, pace, rng)
        return points

    def _replayed_options(self, windows: Windows, rng: np.random.Generator) -> Tensor:
        ticks, settings = windows.ticks, self._settings
        planned = self.planner(ticks).detach()
        chosen = windows.shaped(choice_of(intent_of(ticks)))[:, 0]
        if settings.uses("correction"):
            others = rivals(windows.shaped(planned)[:, 0], settings.planner.candidates, rng)
            chosen = corrected(self.levels.skills, windows, [chosen, *others])
        credited = throughout(windows, chosen)._replace(context=intent_before(ticks).context)
        ending = ending_chances(self.levels, ticks, credited)
        return self.option_values.replay_loss(windows, planned, credited, ending)

    def _teach_skills(
        self,
        windows: Windows,
        fresh: np.ndarray,
        going_on: Tensor,
        pace: float,
        rng: np.random.Generator,
    ) -> dict[str, float]:
        """Goals and terminations share a network, so they take one step together."""
        settings, uses, ticks = self._settings, self._settings.uses, windows.ticks
        given = column(ticks, "features"), intent_of(ticks)
        policy = as_played(self.levels.skills(*given).goal)
        ends = terminations(self.levels, fresh, intent_before(fresh))
        with torch.no_grad():
            cloned_policy = as_played(self._clone.skills(*given).goal)
            cloned_ends = terminations(self._clone, fresh, intent_before(fresh))
            directions = self.director(ticks) * uses("directions")
        acted = windows.acted.flatten()
        drift = divergence(policy[acted], cloned_policy[acted])
        upper = settings.planner
        weights = settings.pulls(upper.ending_kl_weight, upper.rut_weight * uses("terminations"))
        loss = pull(ends, cloned_ends, column(fresh, "rut")[:, None], *weights)
        loss += uses("clone_pull") * settings.skills.kl_weight * drift
        if uses("soft_actor"):
            loss += self.soft_actor.update(windows, policy, directions, rng)
        free = np.flatnonzero(~fresh["forced"])
        if learns_endings := uses("terminations") and len(free) > 0:
            loss += termination_loss(ends[free], going_on[free], upper.deliberation)
        if pace and (uses("soft_actor") or learns_endings):
            self.skill_steps.descend(loss, pace)
        return {"skills' KL from their clone": drift.item()}
