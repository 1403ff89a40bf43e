"""Cloning in rounds: learn, then play. The play chooses the checkpoint, and a coach corrects it."""

import copy
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from agent.hierarchy import Agent
from training.algorithms.cloning import Cloner, CloningSettings
from training.algorithms.demonstrations import Demonstration
from training.algorithms.practice import Exercise, practise
from training.algorithms.shelf import Shelf
from worlds.playthrough import Verdict
from worlds.seeds import TRAINING_SEEDS
from worlds.tasks import TaskSpec
from worlds.teachers.players import COACHES

Progress = Callable[[float, str], None]  # the share done, and what is being done
# The least and the most of an exercise that the coach plays. Over a long task a learner gets badly
# stuck sooner or later, and it only learns the way out if it is left to get there in practice.
_HELP, _HELP_IN_PARTS = (0.15, 0.6), (0.01, 0.25)
_MASTERED = 0.2  # the emphasis on a task that always succeeds; one that never does gets 1 more
_LEARNING = 0.7  # of a round's progress


@dataclass(frozen=True)
class Plan:
    updates: int
    playable: tuple[TaskSpec, ...]  # in which it can be tried out
    practice: int  # coached steps of each, on average and at most, over all rounds
    rounds: int
    trials: int  # episodes of each that it plays alone, after a round

    @classmethod
    def sized(
        cls, updates: int, playable: tuple[TaskSpec, ...], practice: int, episodes: int
    ) -> "Plan":
        """A small run gets few rounds and trials, so that it is over soon."""
        rounds = min(max(updates // 400, 2), 10)
        return cls(updates, playable, practice, rounds, min(math.ceil(episodes / 8), 12))


class Curriculum:
    """Each round draws its own luck from the seed, so a resumed run ends as an unbroken one."""

    def __init__(self, agent: Agent, plan: Plan, settings: CloningSettings, seed: int) -> None:
        self.cloner, self._plan, self._seed = Cloner(agent, settings), plan, seed
        self.round = 0  # how many are done
        self.chosen = copy.deepcopy(agent).cpu()
        self._best = -math.inf

    def next_round(self, shelf: Shelf, progress: Progress) -> dict[str, float]:
        """Gives the curves' new points."""
        plan, rng = self._plan, np.random.default_rng([self._seed, self.round])
        first, last = (plan.updates * n // plan.rounds for n in (self.round, self.round + 1))
        for update in self.cloner.learn(shelf, range(first, last), plan.updates, rng):
            share = _LEARNING * (update - first) / (last - first)
            progress((self.round + share) / plan.rounds, "Cloning")
        losses = self.cloner.held_out_losses(shelf)
        curves = {f"held-out {name} loss": loss for name, loss in losses.items()}

        agent, verdicts = (
            copy.deepcopy(self.cloner.agent).cpu(),
            defaultdict[str, list[Verdict]](list),
        )
        demonstrations = self._play(agent, self._exercises(rng), verdicts, progress)
        if plan.practice and self.round < plan.rounds - 1:
            shelf.add(demonstrations)
        else:
            for _ in demonstrations:
                pass
        for task, found in verdicts.items():
            success = curves[f"{task} success"] = float(np.mean([v.success for v in found]))
            emphasis, place = self.cloner.emphasis, agent.task_index(task)
            emphasis[place] = (emphasis[place] + _MASTERED + 1 - success) / 2
        scores = [verdict.scores.sum() for found in verdicts.values() for verdict in found]
        if scores:
            curves["score in trials"] = float(np.mean(scores))
            self._consider(agent, np.mean(scores), np.std(scores) / math.sqrt(len(scores)))
        elif not plan.playable:
            self._consider(agent, -losses.get("motor", 0.0), 0.0)
        else:
            self.chosen = agent
        self.round += 1
        return curves

    def _consider(self, agent: Agent, merit: float, error: float) -> None:
        """The later checkpoint is kept, unless an earlier one was clearly better."""
        if merit >= self._best - 2 * error:
            self.chosen = agent
        self._best = max(self._best, merit)

    def _exercises(self, rng: np.random.Generator) -> list[Exercise]:
        plan, left = self._plan, self._plan.rounds - self.round
        steps = plan.practice / (plan.rounds - 1) if left > 1 else 0
        emphasis = (self.cloner.emphasis / self.cloner.emphasis.mean()).tolist()
        shares = dict(zip(self.chosen.manifest.tasks, emphasis, strict=True))
        helped = {task: _episodes(task, steps * shares[task.name]) for task in plan.playable}
        trials = plan.trials if plan.practice or left <= 3 else 0
        # A fair trial of a long task would cost more than all its practice.
        alone = {task: 0 if COACHES[task.name].STAGES else trials for task in plan.playable}
        return [
            Exercise(task, int(rng.integers(TRAINING_SEEDS.start, TRAINING_SEEDS.stop)), help)
            for task in sorted(plan.playable, key=lambda task: -task.max_steps)
            for help in [0.0] * alone[task] + rng.uniform(*_help(task), helped[task]).tolist()
        ]

    def _play(
        self,
        agent: Agent,
        exercises: list[Exercise],
        verdicts: dict[str, list[Verdict]],
        progress: Progress,
    ) -> Iterator[Demonstration]:
        for done, played in enumerate(practise(agent, exercises)):
            share = _LEARNING + (1 - _LEARNING) * done / len(exercises)
            progress((self.round + share) / self._plan.rounds, "Playing")
            if not played.exercise.help:
                verdicts[played.exercise.task.name].append(played.verdict)
            if played.demonstration:
                yield played.demonstration

    def save(self, path: Path) -> None:
        moments = self.cloner.descent.optimiser.state_dict()["state"]
        parts = {"cloner": self.cloner.state_dict(), "chosen": self.chosen.state_dict(), **moments}
        tensors = {
            f"{part}/{name}": tensor.cpu().contiguous()
            for part, named in parts.items()
            for name, tensor in named.items()
        }
        standing = torch.tensor([self.round, self._best], dtype=torch.float64)
        save_file(tensors | {"standing/": standing}, path)

    def restore(self, path: Path) -> None:
        parts: defaultdict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, tensor in load_file(path).items():
            part, name = key.split("/")
            parts[part][name] = tensor
        self.cloner.load_state_dict(parts.pop("cloner"))
        self.chosen.load_state_dict(parts.pop("chosen"))
        done, self._best = parts.pop("standing")[""].tolist()
        self.round, optimiser = int(done), self.cloner.descent.optimiser
        weights = optimiser.param_groups[0]["params"]
        # The fused step needs each moment laid out in memory as its weight is.
        moments = {
            int(n): {
                name: torch.empty_like(weights[int(n)]).copy_(value) if value.ndim else value
                for name, value in named.items()
            }
            for n, named in parts.items()
        }
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})


def _help(task: TaskSpec) -> tuple[float, float]:
    return _HELP_IN_PARTS if COACHES[task.name].STAGES else _HELP


def _episodes(task: TaskSpec, steps: float) -> int:
    return math.ceil(steps / COACHES[task.name].AMPLE) if steps else 0
