"""Tunes the planner against a learned reward. It reads no verdict and trains no lower level."""

import copy
import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from agent.acting import Decision
from agent.choices import log_chance
from agent.hierarchy import Agent
from agent.manifest import Manifest
from agent.memory import CONTEXT, NO_OPTION, OUTCOME, TICK
from agent.planner import Situations
from agent.tables import SEATS, AgentPlay, Table, advance_all
from rewardmodel.ensemble import Ensemble, Scores, per_step
from rewardmodel.features import STRIDE, episode_features
from training.algorithms.policy_gradient import advantages, clipped_gain, divergence, entropy
from worlds.seeds import TRAINING_SEEDS
from worlds.tasks import TaskSpec

Report = Callable[[int, dict[str, float]], None]  # world steps so far, and the curves' new points
_ROUNDS = 20 * TICK


@dataclass(frozen=True)
class TuningSettings:
    steps: int = 600_000  # of the world; the episodes under way by then are played to their end
    episodes_per_update: int = 32
    epochs: int = 4
    batch: int = 128  # decisions
    learning_rate: float = 4e-4
    clip: float = 0.2
    credit_steps: float = 300.0  # after this long, a later surprise counts 1/e for a decision
    entropy_weight: float = 0.005
    kl_weight: float = 0.03  # pull towards the parent planner, per decision
    pessimism: float = 1.0  # ensemble deviations taken off the reward
    critic_memory: int = 6  # updates whose episodes the critic keeps learning from


@dataclass(frozen=True)
class Experience:
    """One episode, as the learner may know it."""

    decisions: list[Decision]
    durations: np.ndarray  # [decisions] in steps
    rewards: np.ndarray  # [decisions]; their sum is the episode's return


def decision_rewards(
    scores: Scores, starts: Sequence[int], steps: int, horizon: int, pessimism: float
) -> np.ndarray:
    """Each decision's part of the return. The last also gets the time spent in the ending."""
    playing, ending = (s.mean(0) - pessimism * s.std(0) for s in (scores.rows, scores.ending))
    rewards = np.add.reduceat(per_step(playing, steps), starts)
    rewards[-1] += (horizon - steps) * ending
    return rewards / horizon


def tune(
    agent: Agent,
    task: TaskSpec,
    reward: Ensemble,
    settings: TuningSettings,
    seed: int,
    report: Report,
) -> None:
    """Change `agent.planner` in place."""
    cores = torch.get_num_threads()
    rng, *table_rngs = np.random.default_rng(seed).spawn(1 + cores)
    seats = min(SEATS, math.ceil(settings.steps / (cores * 2 * task.max_steps)))
    tables = [Table(agent, task, _seeds(each), seats, STRIDE) for each in table_rngs]
    learner, fresh, steps = Learner(agent, settings, rng), [], 0
    while playing := [table for table in tables if not table.done]:
        fresh += [
            _experience(play, task, reward, settings) for play in advance_all(playing, _ROUNDS)
        ]
        steps = sum(table.steps for table in tables)
        if steps >= settings.steps:
            for table in tables:
                table.seeds = iter(())
        curves = {}
        if len(fresh) >= settings.episodes_per_update or (fresh and all(t.done for t in tables)):
            curves, fresh = learner.learn(fresh), []
        report(steps, curves)


def _seeds(rng: np.random.Generator) -> Iterator[int]:
    while True:
        yield int(rng.integers(TRAINING_SEEDS.start, TRAINING_SEEDS.stop))


def _experience(
    play: AgentPlay, task: TaskSpec, reward: Ensemble, settings: TuningSettings
) -> Experience:
    actions, starts = play.playthrough.actions, [each.span.start for each in play.decisions]
    scores = reward.score(episode_features(play.glimpses, len(actions), actions))
    rewards = decision_rewards(scores, starts, len(actions), task.max_steps, settings.pessimism)
    return Experience(play.decisions, np.diff(starts, append=len(actions)), rewards)


class Critic(nn.Module):
    """The return still to come: a rate, times the share of the time that is left."""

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


class Learner:
    def __init__(self, agent: Agent, settings: TuningSettings, rng: np.random.Generator) -> None:
        self._planner, self._settings, self._rng = agent.planner, settings, rng
        self._parent = copy.deepcopy(agent.planner).requires_grad_(False)
        self._critic = Critic(agent.manifest)
        self._recent: deque[list[Experience]] = deque(maxlen=settings.critic_memory)
        self._planner_steps = torch.optim.Adam(self._planner.parameters(), settings.learning_rate)
        self._critic_steps = torch.optim.AdamW(self._critic.parameters(), 2e-3, weight_decay=0.3)

    def learn(self, episodes: list[Experience]) -> dict[str, float]:
        settings = self._settings
        self._recent.append(episodes)
        self._fit_critic([episode for earlier in self._recent for episode in earlier])

        at, decisions = _situations(episodes)
        gaps, _ = self._advantages(episodes, at)
        gaps = gaps / (gaps.square().mean().sqrt() + 1e-8)
        chosen = torch.from_numpy(np.array([decision.choice for decision in decisions]))
        chances = torch.tensor([decision.log_chance for decision in decisions])
        anchor = self._parent(at)
        for rows in self._batches(len(decisions), settings.epochs):
            choices = self._planner(at.take(rows))
            log_ratios = log_chance(choices, chosen[rows]) - chances[rows]
            gain = clipped_gain(log_ratios, gaps[rows], settings.clip)
            gain += settings.entropy_weight * entropy(choices)
            gain -= settings.kl_weight * divergence(choices, anchor[rows])
            _step(self._planner_steps, -gain)

        with torch.no_grad():
            choices = self._planner(at)
        return {
            "learned return": float(np.mean([episode.rewards.sum() for episode in episodes])),
            "episode steps": float(np.mean([episode.durations.sum() for episode in episodes])),
            "KL from parent": divergence(choices, anchor).item(),
            "entropy": entropy(choices).item(),
        }

    def _fit_critic(self, episodes: list[Experience]) -> None:
        at, _ = _situations(episodes)
        for _ in range(self._settings.epochs):
            gaps, values = self._advantages(episodes, at)
            self._critic.train()
            for rows in self._batches(len(values), 1):
                error = self._critic(at.take(rows)) - (values + gaps)[rows]
                _step(self._critic_steps, error.square().mean())

    @torch.no_grad()
    def _advantages(self, episodes: list[Experience], at: Situations) -> tuple[Tensor, Tensor]:
        values = self._critic.eval()(at)
        each = values.split([len(episode.decisions) for episode in episodes])
        gaps = [
            advantages(e.rewards, v.numpy(), np.exp(-e.durations / self._settings.credit_steps))
            for e, v in zip(episodes, each, strict=True)
        ]
        return torch.tensor(np.concatenate(gaps), dtype=torch.float32), values

    def _batches(self, count: int, epochs: int) -> Iterator[Tensor]:
        for _ in range(epochs):
            order = torch.from_numpy(self._rng.permutation(count))
            yield from order.tensor_split(math.ceil(count / self._settings.batch))


def _situations(episodes: list[Experience]) -> tuple[Situations, list[Decision]]:
    decisions = [decision for episode in episodes for decision in episode.decisions]
    features = torch.from_numpy(np.array([decision.features for decision in decisions]))
    return Situations.stack(features, [decision.situation for decision in decisions]), decisions


def _step(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], 1.0)
    optimiser.step()
