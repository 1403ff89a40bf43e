"""What only training needs: a small network on cached features, and Adam that can be saved."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from agent.acting import TEMPERATURE
from agent.intent import Intent, Intents
from agent.manifest import Manifest

_WIDEST = 128
_LONGEST_GRADIENT = 1.0


def as_played(choices: Tensor) -> Tensor:
    """The chances with which play really draws the answers of the two lower levels."""
    return (choices / TEMPERATURE).log_softmax(-1)


class Appraiser(nn.Module):
    """From the features, the intent and `more` [n, inputs] to [n, outputs], which start at 0."""

    def __init__(self, manifest: Manifest, inputs: int, outputs: int) -> None:
        super().__init__()
        width = min(manifest.sizes.hidden, _WIDEST)
        self.seen = nn.Linear(manifest.sizes.features, width)
        self.intents = Intents(width, len(manifest.options))
        self.more = nn.Linear(inputs, width)
        self.trunk = nn.Sequential(nn.GELU(), nn.Linear(width, width), nn.GELU())
        self.answer = nn.Linear(width, outputs)
        for weight in self.answer.parameters():
            nn.init.zeros_(weight)

    def forward(self, features: Tensor, intent: Intent, more: Tensor) -> Tensor:
        hidden = self.seen(features) + self.intents(intent) + self.more(more)
        answers: Tensor = self.answer(self.trunk(hidden))
        return answers


class Adam(nn.Module):
    """Its state holds the weights and their moments, so a learner's `state_dict` is all of it."""

    def __init__(self, weights: Iterable[Tensor], rate: float) -> None:
        super().__init__()
        self.weights, self._rate = nn.ParameterList(weights), rate
        self._optimiser = torch.optim.Adam(self.weights, rate, fused=True)
        for number, weight in enumerate(self.weights):
            state = {name: torch.zeros_like(weight) for name in ("exp_avg", "exp_avg_sq")}
            self._optimiser.state[weight] = state = state | {"step": torch.zeros(())}
            for name, tensor in state.items():
                self.register_buffer(f"{name}_{number}", tensor)

    def descend(self, loss: Tensor, pace: float = 1.0) -> None:
        """One step, at `pace` times the rate."""
        self._optimiser.param_groups[0]["lr"] = self._rate * pace
        self._optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.weights, _LONGEST_GRADIENT, error_if_nonfinite=True)
        self._optimiser.step()
