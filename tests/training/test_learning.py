from functools import partial

import numpy as np
import pytest
import torch

import worlds
from agent.hierarchy import Agent
from agent.manifest import PRESETS, STARTER, Manifest
from agent.tables import Table
from rewardmodel.ensemble import Scores
from training.algorithms.lessons import Demonstration, gather_lessons
from training.algorithms.policy_gradient import advantages, clipped_gain
from training.algorithms.tuning import TuningSettings, tune
from worlds.tasks import AGENT_SIZE, TASKS, TaskSpec

BRIEF = TaskSpec("FindCave", "", 40, "")


class Constant:
    """A reward with a known best answer: stop at once if the ending is worth more, else never."""

    def __init__(self, ending):
        self.ending = ending

    def score(self, features):
        return Scores(np.zeros((1, len(features))), np.array([self.ending]))


def chance_to_finish(agent):
    plays = Table(agent, BRIEF, iter(range(2))).advance(BRIEF.max_steps)
    return np.mean([play.decisions[0].span.probabilities["finish"] for play in plays])


def tuned(ending, **settings):
    torch.manual_seed(0)
    agent = Agent(Manifest("voxel", ("FindCave",), ("explore", "finish"), PRESETS["tiny"])).eval()
    before = chance_to_finish(agent)
    settings = TuningSettings(steps=400, episodes_per_update=6, learning_rate=2e-3, **settings)
    tune(agent, BRIEF, Constant(ending), settings, 0, lambda steps, curves: None)
    return chance_to_finish(agent) - before


def test_tuning_moves_the_planner_the_way_that_pays_and_the_kl_pull_holds_it_back():
    assert tuned(ending=5.0) > 0.15
    assert tuned(ending=-5.0) < -0.15
    assert abs(tuned(ending=5.0, kl_weight=100.0)) < 0.08


def test_advantages_carry_later_surprises_back():
    rewards, values = np.array([0.0, 0.0, 1.0]), np.array([0.2, 0.4, 0.5])
    assert advantages(rewards, values, np.ones(3)) == pytest.approx(1 - values)
    assert advantages(rewards, values, np.zeros(3)) == pytest.approx([0.2, 0.1, 0.5])


def test_a_choice_that_is_already_much_likelier_gains_no_more():
    log_ratios = torch.tensor([1.0, 0.0, 1.0], requires_grad=True)
    clipped_gain(log_ratios, torch.tensor([1.0, 1.0, -1.0]), 0.2).backward()
    assert log_ratios.grad.sign().tolist() == [0, 1, -1]


def test_cloning_shows_the_networks_what_they_saw_in_play(tmp_path):
    agent, task = Agent.load(STARTER), TASKS["FindCave"]
    table = Table(agent, task, iter(range(1, 7)))
    while not (ended := table.advance(50)):
        pass
    play, shown = ended[0], ended[0].playthrough
    frames_at = partial(worlds.replay, task.name, shown.seed, shown.actions, AGENT_SIZE)
    demonstration = Demonstration(task, shown.actions, shown.options, frames_at)
    lessons = gather_lessons([demonstration], agent.manifest, tmp_path / "frames", 0)

    ticks = [decision.span.start // 5 for decision in play.decisions]
    now, earlier = (
        torch.tensor(lessons.frames[lessons.ticks[k][ticks]]) for k in ("frame", "earlier_frame")
    )
    with torch.no_grad():
        features = agent.motor.see(now, earlier).numpy()
    assert features == pytest.approx(np.array([each.features for each in play.decisions]), abs=1e-3)
    assert lessons.ticks["option"][ticks].tolist() == [each.choice[0] for each in play.decisions]
    assert lessons.situations[1].context == play.decisions[1].situation.context
