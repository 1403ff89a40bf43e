"""The inventory and the interface as tokens, which the picture's features attend to."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from agent.choices import Choices
from agent.manifest import HEADS
from agent.waves import Waves

SLOTS = 9
CARRIED = 20  # kinds of item that get a token
_WIDTH = 32
_RAMPS = (1, 3, 8, 18, 32)  # the counts at which an item's inputs to the tally level off


def carried(inventory: Mapping[str, Any] | None, items: Sequence[str]) -> np.ndarray:
    """[CARRIED, 2]: each kind's place among `items`, from 1, and how many. Zeros pad it."""
    held = [(n, inventory.get(item, 0)) for n, item in enumerate(items, 1)] if inventory else []
    rows = [row for row in held if row[1]][-CARRIED:]
    return np.array(rows + [(0, 0)] * (CARRIED - len(rows)), np.int16)


class Tally(nn.Module):
    """What crafting needs, and one query over tokens would blur: every count, and the cursor.

    It starts at zero, so an agent that is extended to items plays its old tasks as before.
    """

    ramps: Tensor

    def __init__(self, features: int, items: int) -> None:
        super().__init__()
        self.register_buffer("ramps", torch.tensor(_RAMPS), persistent=False)
        self.counts = nn.Linear((items + 1) * len(_RAMPS), features, bias=False)
        self.cursor = Waves(2, features)
        self.menu_shown = Choices(features, (2,))  # from the picture alone
        for weight in self.parameters():
            nn.init.zeros_(weight)

    def forward(self, interface: Tensor, items: Tensor) -> Tensor:
        counts = interface.new_zeros(len(items), self.counts.in_features // len(_RAMPS))
        counts.scatter_(1, items[..., 0].long(), items[..., 1].float())[:, 0] = 0
        ramped = 3 * (counts[..., None] / self.ramps).clamp(max=1).flatten(1)
        tally: Tensor = self.counts(ramped) + interface[:, 1:2] * self.cursor(2 * interface[:, 2:])
        return tally

    def sees_menus(self, seen: Tensor) -> list[bool]:
        chances = self.menu_shown(seen)[:, 0]
        return (chances[:, 1] > chances[:, 0]).tolist()


class Belongings(nn.Module):
    def __init__(self, features: int, items: int) -> None:
        super().__init__()
        self.slot = nn.Embedding(SLOTS, _WIDTH)
        self.menu = Waves(3, _WIDTH)
        self.item = nn.Embedding(items + 1, _WIDTH)
        self.amount = Waves(1, _WIDTH)
        self.query = nn.Linear(features, _WIDTH)
        self.answer = nn.Linear(_WIDTH, features)
        self.tally = Tally(features, items) if items else None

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
        return fused + self.tally(interface, items) if self.tally else fused
