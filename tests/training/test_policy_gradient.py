import math

import numpy as np
import pytest
import torch

from agent.choices import IMPOSSIBLE
from training.algorithms.policy_gradient import advantages, divergence, entropy, surrogate


def test_a_later_surprise_is_carried_back_by_the_share_that_each_duration_leaves():
    surprises = np.array([0.0, 0.2, 1.0])
    assert advantages(surprises, np.array([0.5, 0.1, 0])) == pytest.approx([0.15, 0.3, 1.0])


@pytest.mark.parametrize(
    ("ratio", "advantage", "clip", "slope"),
    [
        (1.0, 2.0, None, 2.0),
        (1.5, 2.0, None, 3.0),
        (1.1, 2.0, 0.2, 2.2),
        (1.5, 2.0, 0.2, 0.0),
        (0.5, -2.0, 0.2, 0.0),
        (1.5, -2.0, 0.2, -3.0),
        (0.5, 2.0, 0.2, 1.0),
    ],
)
def test_the_clip_stops_only_a_move_that_has_gone_far_the_right_way(ratio, advantage, clip, slope):
    log_chance = torch.tensor([math.log(ratio)], requires_grad=True)
    surrogate(log_chance, torch.zeros(1), torch.tensor([advantage]), clip).backward()
    assert log_chance.grad.item() == pytest.approx(slope)


def test_entropy_and_divergence_add_up_over_choices_and_ignore_padding():
    even = torch.tensor([[[0.5, 0.5, 0], [0.5, 0.5, 0]]]).log().clamp(min=IMPOSSIBLE)
    leaning = torch.tensor([[[0.8, 0.2, 0], [0.5, 0.5, 0]]]).log().clamp(min=IMPOSSIBLE)
    assert entropy(even).item() == pytest.approx(2 * math.log(2))
    assert divergence(leaning, even).item() == pytest.approx(
        0.8 * math.log(1.6) + 0.2 * math.log(0.4)
    )
