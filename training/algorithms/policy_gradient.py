"""Clipped policy gradient over decisions that last for unequal times."""

import numpy as np
import torch
from torch import Tensor


def advantages(
    rewards: np.ndarray, expected: np.ndarray, values: np.ndarray, carried: np.ndarray
) -> np.ndarray:
    """Generalised advantages [decisions] of one whole episode, undiscounted.

    `expected` is the return that was foreseen after each decision, and `values` before it.
    `carried` is the share of the next decision's advantage that each one takes over.
    """
    surprises = rewards + np.append(values[1:], 0.0) - expected
    for decision in reversed(range(len(surprises) - 1)):
        surprises[decision] += carried[decision] * surprises[decision + 1]
    return np.asarray(surprises)


def clipped_gain(log_ratios: Tensor, advantages: Tensor, clip: float) -> Tensor:
    """PPO's objective, from the log of how much likelier each choice has become."""
    ratios = log_ratios.exp()
    return torch.minimum(ratios * advantages, ratios.clamp(1 - clip, 1 + clip) * advantages).mean()


def entropy(choices: Tensor) -> Tensor:
    """Mean nats of log-probabilities [n, choices, values]."""
    return -(choices.exp() * choices).sum((1, 2)).mean()


def divergence(choices: Tensor, anchor: Tensor) -> Tensor:
    """Mean KL(choices || anchor) in nats."""
    return (choices.exp() * (choices - anchor)).sum((1, 2)).mean()
