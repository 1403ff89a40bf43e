"""What raters' taste adds to the planner's choices: all that tuning changes, one table a task."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from agent.memory import NO_OPTION

if TYPE_CHECKING:
    from agent.planner import Situations


class Leanings(nn.Module):
    """A linear shift of the planner's logits. Cloning leaves it at zero: it is no parameter."""

    weights: Tensor  # [tasks, cues, the values of every choice in a row]
    used: Tensor  # [choices, most values]: which places of the planner's answer are no padding

    def __init__(self, tasks: int, features: int, sizes: tuple[int, ...]) -> None:
        """`sizes` are those of the planner's choices, the option's first."""
        super().__init__()
        self.sizes = sizes
        cues = sizes[0] - NO_OPTION + 1 + features
        self.register_buffer("weights", torch.zeros(tasks, cues, sum(sizes)))
        used = torch.arange(max(sizes)) < torch.tensor(sizes)[:, None]
        self.register_buffer("used", used, persistent=False)

    def cues(self, at: "Situations") -> Tensor:
        """[n, cues]: which option has just ended, the share of the time used, what is in view."""
        ended = nn.functional.one_hot(at.options[:, 0] - NO_OPTION, self.sizes[0] - NO_OPTION)
        return torch.cat([ended.float(), at.context[:, -1:], at.features.float()], dim=1)

    def forward(self, at: "Situations", choices: Tensor) -> Tensor:
        shifts = torch.zeros_like(choices)
        by_task = (self.cues(at) @ self.weights).float()
        shifts[:, self.used] = by_task[at.task, torch.arange(len(choices))]
        return torch.log_softmax(choices + shifts, dim=-1)
