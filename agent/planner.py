"""The planner: whenever an option ends, choose the next one and its manner."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from agent.choices import IMPOSSIBLE, Choices
from agent.goals import MANNER
from agent.leanings import Leanings
from agent.manifest import HEADS, Sizes
from agent.memory import CONTEXT, NO_OPTION, OUTCOME, REMEMBERED, Memory
from agent.text_goals import TextGoals
from agent.waves import Waves


class Situation(NamedTuple):
    """All that the planner decides from, but for what is in view."""

    task: int
    context: tuple[float, ...]  # the memory's, then the share of the time that is used
    options: np.ndarray  # [REMEMBERED]
    outcomes: np.ndarray  # [REMEMBERED, OUTCOME]

    @classmethod
    def of(cls, task: int, memory: Memory) -> "Situation":
        return cls(task, (*memory.context(), memory.time_used), *memory.history())


class Situations(NamedTuple):
    """A batch of them, with the features [n, features] of what was in view."""

    features: Tensor
    task: Tensor
    context: Tensor
    options: Tensor
    outcomes: Tensor

    @classmethod
    def stack(cls, features: Tensor, situations: Sequence[Situation]) -> "Situations":
        task, context, options, outcomes = (
            torch.from_numpy(np.array(field)).to(features.device)
            for field in zip(*situations, strict=True)
        )
        return cls(features, task, context.float(), options, outcomes)

    def take(self, rows: Tensor) -> "Situations":
        return Situations(*(field[rows] for field in self))


class Planner(nn.Module):
    offered: Tensor  # bool [tasks, options]: those that each task has a use for
    follows: Tensor  # bool [options + 1, options]: those that may start after each, or first

    def __init__(self, sizes: Sizes, tasks: int, options: int) -> None:
        super().__init__()
        width = sizes.planner_width
        self.task = nn.Embedding(tasks, width)
        self.state = nn.Linear(sizes.features, width)
        self.context = Waves(CONTEXT + 1, width)
        self.option = nn.Embedding(options - NO_OPTION, width)
        self.outcome = nn.Linear(OUTCOME, width)
        self.recency = nn.Parameter(torch.randn(REMEMBERED, width))
        layer = nn.TransformerEncoderLayer(
            width, HEADS, 2 * width, dropout=0.0, batch_first=True, norm_first=True
        )
        self.transformer = nn.TransformerEncoder(
            layer, sizes.planner_layers, nn.LayerNorm(width), enable_nested_tensor=False
        )
        self.next_option = nn.Linear(width, options)
        self.manner = Choices(width, MANNER.sizes)
        self.leanings = Leanings(tasks, sizes.features, (options, *MANNER.sizes))
        self.register_buffer("offered", torch.ones(tasks, options, dtype=torch.bool))
        self.text_goals: TextGoals | None = None
        self.register_buffer("follows", torch.ones(options - NO_OPTION, options, dtype=torch.bool))

    def forward(self, at: Situations) -> Tensor:
        """Choices of the option, then of its manner's bins."""
        past = self.option(at.options - NO_OPTION) + self.outcome(at.outcomes)
        state = self.state(at.features) + self.context(at.context) + past[:, 0]
        tokens = torch.cat([state[:, None], self.task(at.task)[:, None], past + self.recency], 1)
        hidden = self.transformer(tokens)[:, 0]
        # The task's options come first: one of those is chosen even if none was seen to follow.
        barred = 2 * ~self.offered[at.task] + ~self.follows[at.options[:, 0] - NO_OPTION]
        logits = self.next_option(hidden).float() + IMPOSSIBLE / 3 * barred
        manner = self.manner(hidden)
        spare = (0, logits.shape[1] - manner.shape[2])
        manner = nn.functional.pad(manner, spare, value=IMPOSSIBLE)
        choices: Tensor = self.leanings(at, torch.cat([logits.log_softmax(1)[:, None], manner], 1))
        if self.text_goals is None:
            return choices
        return self.text_goals.steer(choices, self.offered[at.task])
