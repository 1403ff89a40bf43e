"""The skills' soft actor-critic, for goals that are chosen in bins.

Its twin critics are told the option, its manner and the direction to go in.
"""

import numpy as np
import torch
from torch import Tensor, nn

from agent.goals import GOAL
from agent.manifest import Manifest
from training.algorithms.hierarchy.critics import Critic, Worths
from training.algorithms.hierarchy.directions import directional_rewards
from training.algorithms.hierarchy.hindsight import goals_to_credit, hindsight_directions
from training.algorithms.hierarchy.replay import Windows
from training.algorithms.hierarchy.settings import HierarchySettings
from training.algorithms.hierarchy.subgoal_testing import miss_losses
from training.algorithms.hierarchy.targets import Targets
from training.algorithms.hierarchy.td_lambda import mixed_returns
from training.algorithms.rewarded.networks import Adam
from training.algorithms.rewarded.stretches import column, intent_of


class SoftActorCritic(nn.Module):
    def __init__(self, manifest: Manifest, settings: HierarchySettings) -> None:
        super().__init__()
        self._uses, self._own = settings.uses, settings.skills
        quantiles = self._own.quantiles if self._uses("distributional") else 1
        inputs = 1 + manifest.sizes.features
        twins = (Critic(manifest, inputs, GOAL.sizes, quantiles) for _ in range(2))
        self.critics = nn.ModuleList(twins)
        following = self._own.following if self._uses("target_networks") else 1.0
        self.targets = Targets(self.critics, following)
        self.steps = Adam(self.critics.parameters(), settings.critic_rate)

    def update(
        self, windows: Windows, policy: Tensor, directions: Tensor, rng: np.random.Generator
    ) -> Tensor:
        """Train the critics once, and give the loss of the skills' `policy` at these ticks."""
        own, ticks, shaped = self._own, windows.ticks, windows.shaped
        states, directions = shaped(column(ticks, "features")), shaped(directions)
        relabelled = torch.zeros(len(states), 1, dtype=torch.bool)
        if self._uses("hindsight") and self._uses("directions"):
            relabelled = torch.from_numpy(rng.random(relabelled.shape) < own.hindsight)
            taken = hindsight_directions(states, windows.acted)
            directions = taken.where(relabelled[..., None], directions)
        rewards = shaped(column(ticks, "reward") + column(ticks, "bonus"))
        rewards += own.direction_weight * directional_rewards(states, directions, own.horizon)
        more = torch.column_stack([column(ticks, "progress"), directions.flatten(0, 1)])
        given = states.flatten(0, 1), intent_of(ticks), more, policy

        entropies = -(policy.exp() * policy).sum((1, 2))
        with torch.no_grad():
            first, second = (critic(*given).state for critic in self.targets.critics)
            lower = first.where(first.mean(1, keepdim=True) < second.mean(1, keepdim=True), second)
            alive = column(ticks, "alive")
            rewards += own.discount * own.entropy_weight * shaped(entropies * alive).roll(-1, 1)
            trace, values = own.trace * self._uses("td_lambda"), shaped(lower * alive[:, None])
            returns = mixed_returns(rewards, values, windows.acted, own.discount, trace, rng)
        judged: list[Worths] = [critic(*given) for critic in self.critics]
        losses = sum(self._critic_losses(each, ticks, returns.flatten(0, 1)) for each in judged)
        self.steps.descend(windows.mean(shaped(torch.as_tensor(losses)), windows.acted))
        self.targets.follow(self.critics)

        advantages = torch.minimum(*(each.advantages for each in judged)).detach()
        gains = (policy.exp() * advantages).sum((1, 2)) + own.entropy_weight * entropies
        # The actor is not told its direction, so it cannot learn from one that is made up. It
        # needs no weights either: meeting a state more often does not change what is best there.
        counted = windows.acted & ~relabelled
        return -(shaped(gains) * counted).sum() / counted.sum().clamp(min=1)

    def _critic_losses(self, worths: Worths, ticks: np.ndarray, returns: Tensor) -> Tensor:
        losses = worths.losses(goals_to_credit(ticks, self._uses("hindsight")), returns)
        if self._uses("subgoal_testing"):
            losses = losses + miss_losses(worths, ticks, self._own)
        return losses
