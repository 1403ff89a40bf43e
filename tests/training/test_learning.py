import numpy as np
import pytest
import torch

from agent.acting import Decision
from agent.choices import draw, log_chance
from agent.hierarchy import Agent
from agent.manifest import PRESETS, Manifest
from agent.memory import Memory
from agent.planner import Situation, Situations
from agent.tables import Table
from rewardmodel.ensemble import Scores
from training.algorithms.experience import Experience
from training.algorithms.planner_learning import Learner, LearningSettings
from training.algorithms.policy_gradient import advantages, clipped_gain
from training.algorithms.tuning import TuningSettings, tune
from worlds.playthrough import OptionSpan
from worlds.tasks import TaskSpec

BRIEF = TaskSpec("FindCave", "", 40, "")


FINISH, SPRINT = 1, 1  # the option, and the place of the manner among a decision's choices


class Constant:
    """A reward with a known best answer: stop at once if the ending is worth more, else never."""

    def __init__(self, ending):
        self.ending = ending

    def score(self, frames, actions, steps):
        endings = np.full((1, len(frames)), self.ending)
        return Scores(0 * endings, endings, steps, BRIEF.max_steps)


def novice():
    torch.manual_seed(0)
    return Agent(Manifest("voxel", ("FindCave",), ("explore", "finish"), PRESETS["tiny"])).eval()


@pytest.mark.parametrize("ending", [5.0, -5.0])
def test_tuning_learns_to_stop_only_if_stopping_pays(ending):
    agent, learning = novice(), LearningSettings(learning_rate=1e-2)
    tune(agent, BRIEF, Constant(ending), TuningSettings(250, 4, 1.0, learning), 0, lambda *_: None)
    plays = Table(agent, BRIEF, iter(range(2))).advance(BRIEF.max_steps)
    chance = np.mean([play.decisions[0].span.probabilities["finish"] for play in plays])
    assert chance > 0.85 if ending > 0 else chance < 0.15


def chance_to_sprint_after_learning(pay, **settings):
    """Each episode is one decision to go on, which earns `pay` if it sprints."""
    agent, rng = novice(), np.random.default_rng(0)
    learner = Learner(agent, LearningSettings(learning_rate=3e-3, **settings), rng)
    situation, features = Situation.of(0, Memory(40)), np.zeros(32, np.float32)

    @torch.no_grad()
    def choices():
        return agent.planner(Situations.stack(torch.tensor(features[None]), [situation]))

    for _ in range(8):
        offered, episodes = choices(), []
        span = OptionSpan(0, "explore", {"finish": offered[0, 0, FINISH].exp().item()})
        for choice in draw(offered.expand(32, -1, -1), rng.random((32, 4))):
            choice[0] = 0
            chance = log_chance(offered, torch.tensor(choice[None])).item()
            decision = Decision(span, features, situation, choice, chance)
            paid = np.array([pay * choice[SPRINT]])
            episodes.append(Experience([decision], np.array([40]), paid, np.array([-2.0])))
        learner.learn(episodes, 0.0)
    return choices()[0, SPRINT, 1].exp().item()


def test_the_gradient_follows_the_pay_and_the_kl_pull_and_entropy_hold_it_back():
    liked, disliked = chance_to_sprint_after_learning(1.0), chance_to_sprint_after_learning(-1.0)
    assert liked > 0.8 and disliked < 0.2
    assert chance_to_sprint_after_learning(1.0, kl_weight=20.0) < liked - 0.15
    assert chance_to_sprint_after_learning(1.0, entropy_weight=20.0) == pytest.approx(0.5, abs=0.1)


def test_advantages_carry_later_surprises_back():
    rewards, values = np.array([0.0, 0.0, 1.0]), np.array([0.2, 0.4, 0.5])
    assert advantages(rewards, values, values, np.ones(3)) == pytest.approx(1 - values)
    assert advantages(rewards, values, values, np.zeros(3)) == pytest.approx([0.2, 0.1, 0.5])


def test_a_choice_that_is_already_much_likelier_gains_no_more():
    log_ratios = torch.tensor([1.0, 0.0, 1.0], requires_grad=True)
    clipped_gain(log_ratios, torch.tensor([1.0, 1.0, -1.0]), 0.2).backward()
    assert log_ratios.grad.sign().tolist() == [0, 1, -1]
