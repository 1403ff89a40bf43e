"""The skills: carry an option out by setting goals four times a second, and say when it is over."""

import torch
from torch import Tensor, nn

from agent.choices import Choices
from agent.goals import GOAL, MANNER
from agent.manifest import Sizes
from agent.memory import CONTEXT, NO_OPTION


class Skills(nn.Module):
    def __init__(self, sizes: Sizes, options: int) -> None:
        super().__init__()
        self.seen = nn.Linear(sizes.features, sizes.hidden)
        self.asked = nn.Linear(CONTEXT + len(MANNER.sizes), sizes.hidden)
        self.option = nn.Embedding(options - NO_OPTION, sizes.hidden)
        self.trunk = nn.Sequential(nn.GELU(), nn.Linear(sizes.hidden, sizes.hidden), nn.GELU())
        self.goal = Choices(sizes.hidden, GOAL.sizes)
        self.termination = Choices(sizes.hidden, (2,))

    def forward(
        self, features: Tensor, context: Tensor, option: Tensor, manner: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Choices of the next goal's bins, and of whether the option ends here."""
        asked = self.asked(torch.cat([context, manner], dim=1)) + self.option(option - NO_OPTION)
        hidden = self.trunk(self.seen(features) + asked)
        return self.goal(hidden), self.termination(hidden)
