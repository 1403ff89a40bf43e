"""What the two lower levels are told: the running option, its manner and the memory's context."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from agent.goals import MANNER
from agent.memory import CONTEXT, NO_OPTION, Memory
from agent.waves import Waves


class Intent(NamedTuple):
    option: Tensor  # [n]
    manner: Tensor  # [n, len(MANNER.sizes)]
    context: Tensor  # [n, CONTEXT]

    @classmethod
    def of(cls, memories: Sequence[Memory]) -> "Intent":
        columns = zip(*((m.option, m.manner, m.context()) for m in memories), strict=True)
        option, manner, context = (torch.from_numpy(np.array(column)) for column in columns)
        return cls(option, manner, context.float())


class Intents(nn.Module):
    def __init__(self, width: int, options: int) -> None:
        super().__init__()
        self.option = nn.Embedding(options - NO_OPTION, width)
        self.manner = nn.Linear(len(MANNER.sizes), width)
        self.context = Waves(CONTEXT, width)
        nn.init.normal_(self.option.weight, std=0.5)

    def forward(self, intent: Intent) -> Tensor:
        asked = self.option(intent.option - NO_OPTION) + self.manner(intent.manner)
        embedded: Tensor = asked + self.context(intent.context)
        return embedded
