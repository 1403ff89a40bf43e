"""Several categorical choices made at once, which is how all three levels answer."""

import numpy as np
import torch
from torch import Tensor, nn

IMPOSSIBLE = -1e4  # finite, so that entropy and KL need no special case


class Choices(nn.Module):
    """Log-probabilities [..., choices, most values], padded with values that never come up."""

    padding: Tensor

    def __init__(self, inputs: int, sizes: tuple[int, ...]) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, len(sizes) * max(sizes))
        unused = torch.arange(max(sizes)) >= torch.tensor(sizes)[:, None]
        self.register_buffer("padding", unused * IMPOSSIBLE, persistent=False)

    def forward(self, hidden: Tensor) -> Tensor:
        logits = self.linear(hidden).float().unflatten(-1, self.padding.shape)
        return torch.log_softmax(logits + self.padding, dim=-1)


def log_chance(choices: Tensor, values: Tensor) -> Tensor:
    """Of choosing all of values [n, choices] together: [n]."""
    return choices.gather(-1, values[..., None]).sum((-1, -2))


def draw(choices: Tensor, dice: np.ndarray, temperature: float = 1.0) -> np.ndarray:
    """Values [n, choices] for dice [n, choices] in 0..1, so that each episode has its own luck."""
    below = (choices / temperature).softmax(-1).cumsum(-1).cpu().numpy()
    values: np.ndarray = (below < dice[..., None] * below[..., -1:]).sum(-1)
    return values
