"""Distributional values: a critic gives quantiles of the return, as in QR-DQN."""

import torch
from torch import Tensor, nn


def value_losses(values: Tensor, returns: Tensor) -> Tensor:
    """Of quantiles [..., quantiles] against samples [..., samples]. A lone value is a mean."""
    count = values.shape[-1]
    if count == 1:
        return (values - returns).square().mean(-1) / 2
    guesses, samples = torch.broadcast_tensors(values[..., None], returns[..., None, :])
    levels = (torch.arange(count)[:, None] + 0.5) / count
    tilt = (levels - (samples < guesses).float()).abs()
    return (tilt * nn.functional.huber_loss(guesses, samples, reduction="none")).mean((-1, -2))
