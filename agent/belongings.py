"""The inventory and the interface as tokens, which the picture's features attend to."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from agent.manifest import HEADS
from agent.waves import Waves

SLOTS = 9
CARRIED = 12  # kinds of item that get a token
_WIDTH = 32


def carried(inventory: Mapping[str, Any] | None, items: Sequence[str]) -> np.ndarray:
    """[CARRIED, 2]: each kind's place among `items`, from 1, and how many. Zeros pad it."""
    held = [(n, inventory.get(item, 0)) for n, item in enumerate(items, 1)] if inventory else []
    rows = [row for row in held if row[1]][-CARRIED:]
    return np.array(rows + [(0, 0)] * (CARRIED - len(rows)), np.int16)


class Belongings(nn.Module):
    def __init__(self, features: int, items: int) -> None:
        super().__init__()
        self.slot = nn.Embedding(SLOTS, _WIDTH)
        self.menu = Waves(3, _WIDTH)
        self.item = nn.Embedding(items + 1, _WIDTH)
        self.amount = Waves(1, _WIDTH)
        self.query = nn.Linear(features, _WIDTH)
        self.answer = nn.Linear(_WIDTH, features)

    def forward(self, seen: Tensor, interface: Tensor, items: Tensor) -> Tensor:
        """Features [n, features], given the memory's interface and `carried` [n, CARRIED, 2]."""
        tokens = torch.stack([self.slot(interface[:, 0].long()), self.menu(interface[:, 1:])], 1)
        hidden = torch.zeros(len(seen), 2, dtype=torch.bool, device=seen.device)
        if self.item.num_embeddings > 1:
            amounts = self.amount(items[..., 1:].float().log1p() / 5)
            tokens = torch.cat([tokens, self.item(items[..., 0].long()) + amounts], dim=1)
            hidden = torch.cat([hidden, items[..., 0] == 0], dim=1)
        # One query over a few tokens: written out, this is faster than the general kernels.
        heads = tokens.unflatten(-1, (HEADS, -1))
        matches = (heads * self.query(seen).unflatten(-1, (HEADS, -1))[:, None]).sum(-1)
        weights = (matches / heads.shape[-1] ** 0.5).masked_fill(hidden[..., None], -1e4).softmax(1)
        fused: Tensor = seen + self.answer((weights[..., None] * heads).sum(1).flatten(1))
        return fused
