"""A layer that lets small networks tell nearby values apart, such as a pitch of 35 from 38."""

import torch
from torch import Tensor, nn

_FREQUENCIES = (1, 2, 4, 8)


class Waves(nn.Module):
    """A linear map of values [n, inputs] in -1..1, and of their sines and cosines."""

    frequencies: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("frequencies", torch.tensor(_FREQUENCIES) * torch.pi, persistent=False)
        self.linear = nn.Linear(inputs * (1 + 2 * len(_FREQUENCIES)), outputs)

    def forward(self, values: Tensor) -> Tensor:
        phases = (values[..., None] * self.frequencies).flatten(-2)
        mapped: Tensor = self.linear(torch.cat([values, phases.sin(), phases.cos()], dim=-1))
        return mapped
