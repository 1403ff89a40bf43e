"""The planner's policy gradient on the task's own reward, with an entropy bonus.

It moves the task's leanings, as tuning on a learned reward does, and so no other task's choices.
"""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn

from agent.choices import log_chance
from agent.goals import MANNER
from agent.intent import Intent
from agent.leanings import Leanings
from agent.planner import Planner
from training.algorithms.hierarchy.settings import HierarchySettings
from training.algorithms.policy_gradient import divergence, entropy, surrogate
from training.algorithms.rewarded.networks import Adam
from training.algorithms.rewarded.ruts import pull
from training.algorithms.rewarded.stretches import column, intent_of, situations_of


def choice_of(intent: Intent) -> Tensor:
    """The option and its manner's bins [n, choices]. Before any option, the first stands in."""
    manner = torch.from_numpy(MANNER.bins(intent.manner.numpy()))
    return torch.column_stack([intent.option.clamp(min=0), manner])


class PlannerGradient(nn.Module):
    def __init__(self, planner: Planner, task: int, settings: HierarchySettings) -> None:
        super().__init__()
        self._task, self._settings = task, settings
        self.clone, self.played = deepcopy(planner), planner.leanings
        self.change = Leanings(1, planner.state.in_features, planner.leanings.sizes)
        self.change.weights = nn.Parameter(self.change.weights)
        self.steps = Adam(self.change.parameters(), settings.planner.rate)

    @torch.no_grad()
    def cloned(self, ticks: np.ndarray) -> np.ndarray:
        """What the replay keeps as `planned`: the transformer is frozen, so it runs only once."""
        planned: np.ndarray = self.clone(situations_of(ticks, self._task)).numpy()
        return planned

    def forward(self, ticks: np.ndarray) -> Tensor:
        """The present planner's choices, were it asked at these ticks."""
        choices: Tensor = self.change(situations_of(ticks, 0), column(ticks, "planned"))
        return choices

    def learn(self, ticks: np.ndarray, gaps: Tensor, pace: float) -> dict[str, float]:
        """From ticks that were just played, and the advantage of what was chosen at each."""
        settings, own = self._settings, self._settings.planner
        asked, stuck = column(ticks, "decided"), column(ticks, "rut")[:, None]
        chosen, clone = choice_of(intent_of(ticks))[asked], column(ticks, "planned")
        before, weights = self(ticks).detach()[asked], settings.pulls(own.kl_weight, own.rut_weight)
        for _ in range(settings.updates):
            anywhere = self(ticks)
            choices = anywhere[asked]
            chances, old = log_chance(choices, chosen), log_chance(before, chosen)
            gain = surrogate(chances, old, gaps[asked], own.clip) * settings.uses(
                "planner_gradient"
            )
            gain += settings.uses("entropy") * own.entropy_weight * entropy(choices)
            # It is seldom asked in a rut, so the ticks at which it might have been count too.
            held = pull(choices, clone[asked], stuck[asked], *weights)
            held += pull(anywhere, clone, stuck, *weights)
            self.steps.descend(held / 2 - gain, pace)
        parents = self.clone.leanings.weights[self._task]
        self.played.weights[self._task] = parents + self.change.weights.detach()[0]
        return {
            "planner's KL from its clone": divergence(before, clone[asked]).item(),
            "planner's entropy": entropy(before).item(),
        }
