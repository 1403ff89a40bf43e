"""One update of the planner from finished episodes.

Options and manners are learned by clipped policy gradient. When to finish needs no sampling: the
reward model says at every decision what stopping would pay, and the critic what going on would.
"""

import copy
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from agent.choices import log_chance
from agent.hierarchy import Agent
from agent.manifest import FINISH, Manifest
from agent.memory import CONTEXT, NO_OPTION, OUTCOME
from agent.planner import Situations
from agent.threads import one_thread
from training.algorithms.experience import Experience
from training.algorithms.policy_gradient import advantages, clipped_gain, divergence, entropy


@dataclass(frozen=True)
class LearningSettings:
    epochs: int = 4
    batch: int = 128  # decisions
    learning_rate: float = 5e-4  # falling to a fifth of this by the end
    clip: float = 0.2
    credit_steps: float = 300.0  # after this long, a later surprise counts 1/e for a decision
    entropy_weight: float = 0.003
    kl_weight: float = 0.08  # pull towards the parent planner, per decision
    stopping_weight: float = 1.0
    stopping_scale: float = 0.12  # of return deviations: a gap that multiplies the odds by e
    critic_memory: int = 8  # updates whose episodes the critic keeps learning from


class Critic(nn.Module):
    """The return to come if the planner goes on: a rate, times the share of the time left."""

    def __init__(self, manifest: Manifest) -> None:
        super().__init__()
        self.state = nn.Sequential(nn.Dropout(0.2), nn.Linear(manifest.sizes.features, 64))
        self.context = nn.Linear(CONTEXT + 1 + OUTCOME, 64)
        self.option = nn.Embedding(len(manifest.options) - NO_OPTION, 64)
        self.rate = nn.Sequential(nn.GELU(), nn.Linear(64, 1))

    def forward(self, at: Situations) -> Tensor:
        context = torch.cat([at.context, at.outcomes[:, 0]], dim=1)
        hidden = self.state(at.features) + self.context(context)
        rate: Tensor = self.rate(hidden + self.option(at.options[:, 0] - NO_OPTION))[:, 0]
        return rate * (1 - at.context[:, -1])


class _Batch:
    """The decisions of some episodes, side by side."""

    def __init__(self, episodes: list[Experience], finish: int) -> None:
        decisions = [decision for episode in episodes for decision in episode.decisions]
        features = torch.from_numpy(np.array([decision.features for decision in decisions]))
        self.episodes = episodes
        self.at = Situations.stack(features, [decision.situation for decision in decisions])
        self.chosen = torch.from_numpy(np.array([decision.choice for decision in decisions]))
        self.log_chances = torch.tensor([decision.log_chance for decision in decisions])
        self.stop_chances = torch.tensor([each.span.probabilities[FINISH] for each in decisions])
        self.stop_values = _joined([episode.stop_values for episode in episodes])
        self.went_on = torch.nonzero(self.chosen[:, 0] != finish)[:, 0]


class Learner:
    def __init__(self, agent: Agent, settings: LearningSettings, rng: np.random.Generator) -> None:
        self._planner, self._settings, self._rng = agent.planner, settings, rng
        self._parent = copy.deepcopy(agent.planner).requires_grad_(False)
        self._finish = agent.manifest.options.index(FINISH)
        self._critic = Critic(agent.manifest)
        self._recent: deque[list[Experience]] = deque(maxlen=settings.critic_memory)
        self._planner_steps = torch.optim.Adam(self._planner.parameters())
        self._critic_steps = torch.optim.AdamW(self._critic.parameters(), 2e-3, weight_decay=0.3)

    @one_thread()
    def learn(self, episodes: list[Experience], done: float) -> dict[str, float]:
        """`done` is the share of the budget that is spent. Gives the curves' new points."""
        settings, batch = self._settings, _Batch(episodes, self._finish)
        self._recent.append(episodes)
        recent = [episode for earlier in self._recent for episode in earlier]
        self._fit_critic(_Batch(recent, self._finish))

        going_on, returns = self._estimates(batch)
        gaps = returns - going_on
        gaps /= gaps[batch.went_on].square().mean().sqrt().nan_to_num() + 1e-8
        anchor = self._parent(batch.at)
        # The best chance of stopping under a KL pull: the parent's odds, tilted by what it gains.
        scale = settings.stopping_scale * np.std([each.rewards.sum() for each in recent]) + 1e-3
        tilt = (batch.stop_values - going_on) / scale
        stop_targets = torch.sigmoid(self._stop_odds(anchor) + tilt)

        self._planner_steps.param_groups[0]["lr"] = settings.learning_rate * (
            1 - 0.8 * min(done, 1)
        )
        for rows in self._batches(torch.arange(len(gaps)), settings.epochs):
            choices, chosen = self._planner(batch.at.take(rows)), batch.chosen[rows]
            stop_odds = self._stop_odds(choices)
            # Both chances are given that it went on, so this gradient leaves stopping alone.
            now = log_chance(choices, chosen) - nn.functional.logsigmoid(-stop_odds)
            then = batch.log_chances[rows] - (1 - batch.stop_chances[rows]).clamp(min=1e-4).log()
            went_on = chosen[:, 0] != self._finish
            gain = clipped_gain((now - then) * went_on, gaps[rows] * went_on, settings.clip)
            gain += settings.entropy_weight * entropy(choices)
            gain -= settings.kl_weight * divergence(choices, anchor[rows])
            miss = nn.functional.binary_cross_entropy_with_logits(stop_odds, stop_targets[rows])
            _step(self._planner_steps, settings.stopping_weight * miss - gain)

        with torch.no_grad():
            choices = self._planner(batch.at)
        return {
            "learned return": float(np.mean([episode.rewards.sum() for episode in episodes])),
            "episode steps": float(np.mean([episode.durations.sum() for episode in episodes])),
            "KL from parent": divergence(choices, anchor).item(),
            "entropy": entropy(choices).item(),
        }

    def _stop_odds(self, choices: Tensor) -> Tensor:
        """The log-odds [n] of finishing."""
        options = choices[:, 0]
        others = options[:, torch.arange(options.shape[1]) != self._finish]
        return options[:, self._finish] - others.logsumexp(dim=1)

    def _fit_critic(self, batch: _Batch) -> None:
        # It starts from nothing, and the first update must not act on that.
        for _ in range(self._settings.epochs * (5 if len(self._recent) == 1 else 1)):
            _, returns = self._estimates(batch)
            self._critic.train()
            for rows in self._batches(batch.went_on, 1):
                error = self._critic(batch.at.take(rows)) - returns[rows]
                _step(self._critic_steps, error.square().mean())

    @torch.no_grad()
    def _estimates(self, batch: _Batch) -> tuple[Tensor, Tensor]:
        """The critic's value of going on, and the return that followed each choice to go on."""
        going_on = self._critic.eval()(batch.at)
        values = torch.lerp(going_on, batch.stop_values, batch.stop_chances)
        sizes, gaps = [len(episode.decisions) for episode in batch.episodes], []
        for episode, own, expected in zip(
            batch.episodes, going_on.split(sizes), values.split(sizes), strict=True
        ):
            carried = np.exp(-episode.durations / self._settings.credit_steps)
            if episode.decisions[-1].choice[0] == self._finish:
                carried[-2:] = 0  # what finishing paid was known, so it is no surprise
            gaps.append(advantages(episode.rewards, own.numpy(), expected.numpy(), carried))
        return going_on, going_on + _joined(gaps)

    def _batches(self, rows: Tensor, epochs: int) -> Iterator[Tensor]:
        for _ in range(epochs if len(rows) else 0):
            order = rows[torch.from_numpy(self._rng.permutation(len(rows)))]
            yield from order.tensor_split(math.ceil(len(rows) / self._settings.batch))


def _joined(parts: list[np.ndarray]) -> Tensor:
    return torch.tensor(np.concatenate(parts), dtype=torch.float32)


def _step(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], 1.0)
    optimiser.step()
