"""Option-Critic's values: what each option is worth, learned within options as well as between."""

import numpy as np
import torch
from torch import Tensor, nn

from agent.goals import MANNER
from agent.intent import Intent
from agent.manifest import Manifest
from training.algorithms.hierarchy.critics import Critic, Worths
from training.algorithms.hierarchy.planning import choice_of
from training.algorithms.hierarchy.replay import Windows
from training.algorithms.hierarchy.settings import HierarchySettings
from training.algorithms.rewarded.stretches import column, intent_before, intent_of, lambda_returns


def on_arrival(worths: Worths, running: Tensor, ending: Tensor) -> Tensor:
    """U(s, ω) = (1 - β) Q(s, ω) + β V(s), for choices [n, choices] and their chances to end [n]."""
    return (1 - ending) * worths.of(running)[:, 0] + ending * worths.state[:, 0]


def unbroken(windows: Windows) -> Tensor:
    """[windows, window + 1]: the ticks for which each window's first choice still stood."""
    chosen = windows.shaped(choice_of(intent_of(windows.ticks)))
    return windows.acted & (chosen == chosen[:, :1]).all(-1).cumprod(1).bool()


class OptionValues(nn.Module):
    def __init__(self, manifest: Manifest, settings: HierarchySettings) -> None:
        super().__init__()
        self._settings, self._by_option = settings.planner, settings.uses("option_values")
        self.critic = Critic(manifest, 1, (len(manifest.options), *MANNER.sizes))

    def forward(self, ticks: np.ndarray, planned: Tensor) -> Worths:
        """`planned` has the planner's present choices at these ticks."""
        given = column(ticks, "features"), intent_before(ticks), column(ticks, "progress")[:, None]
        worths: Worths = self.critic(*given, planned)
        return worths._replace(advantages=worths.advantages * self._by_option)

    def fresh_returns(self, ticks: np.ndarray, worths: Worths, ending: Tensor) -> Tensor:
        """The λ-return of each tick's choice, in stretches that were just played."""
        arrival = on_arrival(worths, choice_of(intent_before(ticks)), ending)
        own = self._settings
        return lambda_returns(ticks, ticks["reward"], arrival, own.discount, own.trace)

    def fresh_loss(self, ticks: np.ndarray, planned: Tensor, returns: Tensor) -> Tensor:
        worths: Worths = self(ticks, planned)
        return worths.losses(choice_of(intent_of(ticks)), returns[:, None]).mean()

    def replay_loss(
        self, windows: Windows, planned: Tensor, credited: Intent, ending: Tensor
    ) -> Tensor:
        """Intra-option learning of the choices that are `credited` with each window's first run."""
        ticks, chosen, running = windows.ticks, choice_of(credited), unbroken(windows)
        worths = self(ticks, planned)
        with torch.no_grad():
            returns = windows.shaped(on_arrival(worths, chosen, ending) * column(ticks, "alive"))
            rewards = windows.shaped(column(ticks, "reward"))
            for tick in reversed(range(returns.shape[1] - 1)):
                ahead = rewards[:, tick] + self._settings.discount * returns[:, tick + 1]
                returns[:, tick] = ahead.where(running[:, tick], returns[:, tick])
        return windows.mean(windows.shaped(worths.losses(chosen, returns.reshape(-1, 1))), running)
