"""The critic of both upper levels, whose actions are several choices made at once."""

from typing import NamedTuple

from torch import Tensor, nn

from agent.intent import Intent
from agent.manifest import Manifest
from training.algorithms.hierarchy.distributional import value_losses
from training.algorithms.rewarded.networks import Appraiser


class Worths(NamedTuple):
    """An action is worth the state's value plus the advantage of each of its choices.

    That makes any expectation over actions exact, where sampling 282,744 goals would not be.
    """

    state: Tensor  # [n, quantiles]
    advantages: Tensor  # [n, choices, values], which are 0 on average under the policy

    def advantage(self, chosen: Tensor) -> Tensor:
        """Of each choice in [n, choices]."""
        return self.advantages.gather(-1, chosen[..., None])[..., 0]

    def of(self, chosen: Tensor) -> Tensor:
        """The action's value [n, quantiles]."""
        return self.state + self.advantage(chosen).sum(-1, keepdim=True)

    def losses(self, chosen: Tensor, returns: Tensor) -> Tensor:
        """[n], against samples [n, samples] of each action's return.

        The state's value is fitted too. Where only one action is ever tried, that action's
        advantage could otherwise take any part of it, and look good for no reason.
        """
        return value_losses(self.of(chosen), returns) + value_losses(self.state, returns)


class Critic(nn.Module):
    def __init__(
        self, manifest: Manifest, inputs: int, sizes: tuple[int, ...], quantiles: int = 1
    ) -> None:
        super().__init__()
        self._split = [quantiles, len(sizes) * max(sizes)]
        self.appraiser = Appraiser(manifest, inputs, sum(self._split))

    def forward(self, features: Tensor, intent: Intent, more: Tensor, policy: Tensor) -> Worths:
        """`policy` has the log-chances [n, choices, values] of the level that it judges."""
        state, raw = self.appraiser(features, intent, more).split(self._split, dim=1)
        raw = raw.reshape(policy.shape)
        return Worths(state, raw - (policy.detach().exp() * raw).sum(-1, keepdim=True))
