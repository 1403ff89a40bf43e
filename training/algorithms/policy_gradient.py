"""What every policy-gradient learner shares: flat A2C and PPO, and the planner on either reward.

`choices` are log-probabilities [n, ...], of one or more choices that are made independently.
"""

import numpy as np
import torch
from torch import Tensor


def advantages(surprises: np.ndarray, carried: np.ndarray) -> np.ndarray:
    """Generalised advantages: each decision takes over the share `carried` of the next one's.

    That share is (discount * lambda) ** duration, and 0 at an episode's last decision. Time is the
    first axis of both.
    """
    gaps = surprises.copy()
    for decision in reversed(range(len(gaps) - 1)):
        gaps[decision] += carried[decision] * gaps[decision + 1]
    return gaps


def surrogate(
    log_chance: Tensor, old_log_chance: Tensor, advantage: Tensor, clip: float | None = None
) -> Tensor:
    """The gain to maximise, of [n] each. Unclipped, its gradient at the old policy is A2C's."""
    ratio = (log_chance - old_log_chance).exp()
    if clip is None:
        return (ratio * advantage).mean()
    return torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage).mean()


def expectation(choices: Tensor, worths: Tensor) -> Tensor:
    """The mean over decisions of what their values are worth, added up over the choices."""
    return (choices.exp() * worths).flatten(1).sum(dim=1).mean()


def entropy(choices: Tensor) -> Tensor:
    """In nats a decision."""
    return expectation(choices, -choices)


def divergence(choices: Tensor, reference: Tensor) -> Tensor:
    """KL(choices || reference) in nats a decision: the pull towards a frozen policy."""
    return expectation(choices, choices - reference)
