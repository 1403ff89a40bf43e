"""The skills: carry an option out by setting goals five times a second, and say when it is over."""

from typing import NamedTuple

from torch import Tensor, nn

from agent.choices import Choices
from agent.goals import GOAL
from agent.intent import Intent, Intents
from agent.manifest import Sizes


class Answers(NamedTuple):
    goal: Tensor  # choices of its bins
    termination: Tensor  # the choice of whether the option ends here
    value: Tensor  # [n], the discounted return on a signed log scale


class Skills(nn.Module):
    def __init__(self, sizes: Sizes, options: int) -> None:
        super().__init__()
        self.seen = nn.Linear(sizes.features, sizes.hidden)
        self.intents = Intents(sizes.hidden, options)
        self.trunk = nn.Sequential(nn.GELU(), nn.Linear(sizes.hidden, sizes.hidden), nn.GELU())
        self.goal = Choices(sizes.hidden, GOAL.sizes)
        self.termination = Choices(sizes.hidden, (2,))
        self.value = nn.Linear(sizes.hidden, 1)

    def forward(self, features: Tensor, intent: Intent) -> Answers:
        hidden = self.trunk(self.seen(features) + self.intents(intent))
        return Answers(self.goal(hidden), self.termination(hidden), self.value(hidden)[:, 0])
