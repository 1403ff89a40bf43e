"""Agents of fewer levels, as baselines: the same networks, deaf to the levels that they lack.

With two there is no planner: one option runs for ever. With one there are no goals either. Being
deaf, such an agent can be cloned from the very lessons that a three-level one gets.
"""

import torch
from torch import Tensor, nn

from agent.choices import IMPOSSIBLE
from agent.intent import Intent, Intents
from agent.manifest import SOLE_OPTION, Manifest
from agent.memory import NO_OPTION, OF_THE_OPTION
from agent.motor import Motor
from agent.planner import Planner
from agent.skills import Skills


class _WithoutOptions(Intents):
    def forward(self, intent: Intent) -> Tensor:
        context = intent.context.clone()
        context[:, OF_THE_OPTION] = 0
        option, manner = torch.full_like(intent.option, NO_OPTION), torch.zeros_like(intent.manner)
        return super().forward(intent._replace(option=option, manner=manner, context=context))


class _WithoutGoals(nn.Linear):
    """It hears only its last input, the step within the tick."""

    def forward(self, asked: Tensor) -> Tensor:
        return nn.functional.linear(asked[:, -1:], self.weight[:, -1:], self.bias)


def drop_levels(manifest: Manifest, planner: Planner, skills: Skills, motor: Motor) -> None:
    hidden, options = manifest.sizes.hidden, len(manifest.options)
    if manifest.levels < 3:
        skills.intents, motor.intents = (_WithoutOptions(hidden, options) for _ in range(2))
        for settled in (planner.manner, skills.termination):
            settled.padding[:, 1:] = IMPOSSIBLE
    if manifest.levels < 2:
        motor.goal = _WithoutGoals(motor.goal.in_features, hidden)


def pool_options(manifest: Manifest, planner: Planner, motor: Motor, shown: Tensor) -> None:
    """Offer the one option alone, and allow it every key that any of those `shown` may press."""
    motor.allowed[:] = motor.allowed[shown].any(dim=0)
    planner.offered.fill_(False)[:, manifest.options.index(SOLE_OPTION)] = True
    planner.follows.fill_(True)
