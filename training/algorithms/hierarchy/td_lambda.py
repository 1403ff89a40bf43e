"""TD(λ) for distributions of returns."""

import numpy as np
import torch
from torch import Tensor


def mixed_returns(
    rewards: Tensor,
    values: Tensor,
    acted: Tensor,
    discount: float,
    trace: float,
    rng: np.random.Generator,
) -> Tensor:
    """Samples of the λ-return, shaped as the states' `values` [windows, ticks, quantiles] are.

    The λ-return of a distribution is a mixture of n-step returns, which averaging would narrow.
    So each quantile follows the next tick's return with chance λ, and else stops at its value. A
    lone value is a mean, and there the mixture is the average.
    """
    follows = torch.from_numpy(rng.random(values.shape) < trace).float()
    if values.shape[-1] == 1:
        follows.fill_(trace)
    returns = values.clone()
    for tick in reversed(range(values.shape[1] - 1)):
        ahead = values[:, tick + 1].lerp(returns[:, tick + 1], follows[:, tick])
        paid = rewards[:, tick, None] + discount * ahead
        returns[:, tick] = paid.where(acted[:, tick, None], values[:, tick])
    return returns
