import numpy as np
import torch
from pytest import approx
from torch import nn

from training.algorithms.hierarchy.critics import Worths
from training.algorithms.hierarchy.directions import directional_rewards
from training.algorithms.hierarchy.hindsight import hindsight_directions
from training.algorithms.hierarchy.option_values import on_arrival
from training.algorithms.hierarchy.targets import Targets
from training.algorithms.hierarchy.td_lambda import mixed_returns

SQUARE = torch.tensor([[[0.0, 0], [1, 0], [1, 1], [0, 1]]])  # one window's states


def test_arriving_is_worth_the_option_unless_it_ends_and_then_the_state():
    worths = Worths(torch.full((3, 1), 2.0), torch.tensor([[[-1.0, 1]]]).expand(3, 1, 2))
    running, ending = torch.ones(3, 1, dtype=torch.long), torch.tensor([0, 0.25, 1])
    assert on_arrival(worths, running, ending).tolist() == [3, 2.75, 2]


def test_the_directional_reward_is_the_mean_cosine_with_each_earlier_direction():
    east = torch.tensor([1.0, 0]).expand_as(SQUARE)
    half = 0.5**0.5
    assert directional_rewards(SQUARE, east, 2)[0, :3].tolist() == approx(
        [1, (0 + half) / 2, (-1 - half) / 2]
    )


def test_a_hindsight_goal_points_to_where_the_window_really_ended():
    acted = torch.tensor([[True, True, False, False]])
    assert hindsight_directions(SQUARE, acted).flatten().tolist() == approx([0.5**0.5] * 2)


def test_a_distributions_lambda_return_mixes_whole_n_step_returns():
    values = torch.tensor([0.0, 10, 100]).reshape(1, 3, 1).expand(1, 3, 4000)
    rewards, acted = torch.tensor([[1.0, 2, 0]]), torch.tensor([[True, True, False]])
    first = mixed_returns(rewards, values, acted, 0.5, 0.75, np.random.default_rng(0))[0, 0]
    one_step, two_steps = 1 + 10 / 2, 1 + 2 / 2 + 100 / 4
    assert first.unique().tolist() == [one_step, two_steps]
    assert (first == two_steps).float().mean().item() == approx(0.75, abs=0.03)


def test_a_target_network_goes_its_share_of_the_way():
    critics = nn.ModuleList([nn.Linear(1, 1, bias=False)])
    nn.init.zeros_(critics[0].weight)
    targets = Targets(critics, 0.25)
    nn.init.ones_(critics[0].weight)
    targets.follow(critics)
    assert targets.critics[0].weight.item() == 0.25
