"""Tiny problems with known answers, put to the real learner as though they had been played."""

from dataclasses import replace

import numpy as np
import torch

from agent.choices import draw
from agent.goals import GOAL
from agent.hierarchy import Agent
from agent.manifest import PRESETS, Manifest
from training.algorithms.hierarchy.learner import HierarchyLearner
from training.algorithms.hierarchy.settings import (
    HierarchySettings,
    PlannerSettings,
    ReplaySettings,
    SkillSettings,
)
from training.algorithms.hierarchy.switches import SWITCHES
from training.algorithms.rewarded.networks import as_played
from training.algorithms.rewarded.settings import MotorSettings
from training.algorithms.rewarded.stretches import column, intent_of, situations_of, step_dtype
from worlds.tasks import TASKS

FEATURES = PRESETS["tiny"].features
GOOD, BAD = 1, 2  # options
ATTACK = 6  # among a goal's dimensions; its bins are 0, a half and 1
JUMP, DROP = 3, 6  # among the controls


def undecided_agent():
    """Every answer of every level is as likely as any other."""
    torch.manual_seed(0)
    agent = Agent(Manifest("voxel", ("Treechop",), ("finish", "good", "bad"), PRESETS["tiny"]))
    agent.planner.offered[0, 0] = False
    heads = (agent.planner.next_option, agent.planner.manner, agent.motor.controls[-1])
    for head in (*heads, agent.skills.goal, agent.skills.termination):
        for weight in head.parameters():
            torch.nn.init.zeros_(weight)
    return agent.eval()


class Toy:
    """A learner with only these mechanisms on, and rates to suit a problem so small."""

    def __init__(self, *mechanisms, agent=None, planner=(), skills=(), motor=(), **settings):
        chosen = HierarchySettings(
            without=frozenset(SWITCHES) - set(mechanisms),
            updates=1,
            critic_rate=1e-2,
            planner=replace(PlannerSettings(rate=5e-2), **dict(planner)),
            skills=replace(SkillSettings(rate=5e-3, entropy_weight=0.0), **dict(skills)),
            replay=ReplaySettings(capacity=1024, window=4, windows=48),
            motor=replace(MotorSettings(rate=5e-3, critic_rate=1e-2, epochs=1), **dict(motor)),
        )
        self.agent, self.rng = agent or undecided_agent(), np.random.default_rng(0)
        settings = replace(chosen, **settings)
        self.learner = HierarchyLearner(self.agent, TASKS["Treechop"], 1000, 0, settings)

    @torch.no_grad()
    def episodes(self, ticks=1, count=96):
        """Rows [count, ticks + 1] of one step a tick, each in a state of its own, and unpaid."""
        rows = np.zeros((count, ticks + 1), step_dtype(FEATURES))
        rows["features"] = 4 * np.eye(FEATURES)[: ticks + 1]
        rows["acted"][:, :-1] = rows["alive"][:, :-1] = True
        rows["past_options"], rows["decided"][:, 0], rows["forced"][:, 0] = -1, True, True
        flat = rows.reshape(-1)
        rows["option"] = self._draw(self.planner(rows[:, 0]))[:, :1]
        rows["past_options"][:, 1:, 0] = rows["option"][:, 1:]
        flat["goal"] = flat["achieved"] = GOAL.vectors(self._draw(self.goals(flat)))
        flat["controls"] = self._draw(self.controls(flat))
        return rows

    def solve(self, problem, lessons=30, ticks=1, pace=1.0):
        """`problem` edits each lesson's episodes: what they pay, and where they lead."""
        for _ in range(lessons):
            problem(rows := self.episodes(ticks))
            self.learner.learn(rows.reshape(-1), pace, self.rng)
        return self

    def planner(self, rows):
        return self.agent.planner(situations_of(rows, 0))

    def goals(self, rows):
        skills = self.agent.levels_for(0).skills
        return as_played(skills(column(rows, "features"), intent_of(rows)).goal)

    def controls(self, rows):
        asked = intent_of(rows), column(rows, "goal"), column(rows, "age")
        return as_played(self.agent.levels_for(0).motor(column(rows, "features"), *asked))

    def chance(self, level, choice, value):
        """At the first tick."""
        return level(self.episodes()[:, 0])[:, choice, value].exp().mean().item()

    def option_gap(self):
        """How much more the critic takes the good option to be worth than the bad one."""
        first = self.episodes(count=1)[:, 0]
        advantages = self.learner.option_values(first, self.planner(first)).advantages
        return (advantages[0, 0, GOOD] - advantages[0, 0, BAD]).item()

    def skill_values(self):
        """The first state's quantiles."""
        first = self.episodes()[:, 0]
        given = column(first, "features"), intent_of(first), torch.zeros(len(first), 1 + FEATURES)
        return self.learner.soft_actor.critics[0](*given, self.goals(first)).state.mean(0).tolist()

    def _draw(self, choices):
        return draw(choices, self.rng.random(choices.shape[:2]))
