"""One step of the agent in many episodes at once. It is given frames and nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from agent.choices import draw, log_chance
from agent.controls import CONTROL_SIZES, to_actions
from agent.goals import GOAL, MANNER
from agent.hierarchy import Agent
from agent.manifest import FINISH
from agent.memory import TICK, Memory
from agent.planner import Situation, Situations
from worlds.actions import Action, Key
from worlds.playthrough import OptionSpan
from worlds.tasks import TaskSpec


@dataclass(frozen=True)
class Decision:
    """One answer of the planner, with all that tuning needs to weigh it again."""

    span: OptionSpan
    features: np.ndarray
    situation: Situation
    choice: np.ndarray  # the option, then the manner's bins
    log_chance: float


class Mind:
    """The agent's state in one episode."""

    def __init__(self, agent: Agent, task: TaskSpec, seed: int) -> None:
        self.task = agent.task_index(task.name)
        self.memory = Memory(task.max_steps)
        self.goal = np.zeros(len(GOAL.sizes), np.float32)
        self.decisions: list[Decision] = []
        self.rng = np.random.default_rng([seed, 2])
        self._frames: list[np.ndarray] = []

    def earlier_frame(self, frame: np.ndarray) -> np.ndarray:
        """Remember this frame, and give the one of a tick ago, or the first."""
        self._frames = [*self._frames[-TICK:], frame.copy()]
        return self._frames[0]


@torch.no_grad()
def act(agent: Agent, minds: Sequence[Mind], frames: np.ndarray) -> list[Action]:
    """Each mind's action on seeing its frame of uint8 [n, height, width, 3]."""
    earlier = np.array(
        [mind.earlier_frame(frame) for mind, frame in zip(minds, frames, strict=True)]
    )
    features = agent.motor.see(torch.from_numpy(frames), torch.from_numpy(earlier))
    ages = [mind.memory.steps % TICK for mind in minds]
    if ticking := [row for row, age in enumerate(ages) if not age]:
        _think(agent, [minds[row] for row in ticking], features[ticking])

    goals = torch.from_numpy(np.array([mind.goal for mind in minds]))
    choices = agent.motor(features, _contexts(minds), goals, torch.tensor(ages))
    actions = to_actions(draw(choices, _dice(minds, len(CONTROL_SIZES)))).tolist()
    finish = agent.manifest.options.index(FINISH)
    for row, mind in enumerate(minds):
        actions[row] = (
            Action(int(Key.ESC)) if mind.memory.option == finish else Action(*actions[row])
        )
        mind.memory.note(actions[row])
    return actions


def _think(agent: Agent, minds: Sequence[Mind], features: Tensor) -> None:
    """End the options that are over, have the planner replace them, and set every goal."""
    goals, terminations = _ask_skills(agent, minds, features)
    ended = draw(terminations, _dice(minds, 1))[:, 0]
    dice = _dice(minds, 1 + len(MANNER.sizes))  # always cast, so two planners share their luck
    if rows := [row for row, mind in enumerate(minds) if ended[row] or mind.memory.must_decide]:
        deciding = [minds[row] for row in rows]
        _plan(agent, deciding, features[rows], dice[rows])
        goals[rows] = _ask_skills(agent, deciding, features[rows])[0]
    vectors = GOAL.vectors(draw(goals, _dice(minds, len(GOAL.sizes))))
    for mind, goal in zip(minds, vectors, strict=True):
        mind.goal = goal


def _ask_skills(agent: Agent, minds: Sequence[Mind], features: Tensor) -> tuple[Tensor, Tensor]:
    options = torch.tensor([mind.memory.option for mind in minds])
    manners = torch.from_numpy(np.array([mind.memory.manner for mind in minds]))
    return agent.skills.forward(features, _contexts(minds), options, manners)


def _plan(agent: Agent, minds: Sequence[Mind], features: Tensor, dice: np.ndarray) -> None:
    situations = [Situation.of(mind.task, mind.memory) for mind in minds]
    choices = agent.planner(Situations.stack(features, situations))
    chosen = draw(choices, dice)
    chances = log_chance(choices, torch.from_numpy(chosen)).tolist()
    names = agent.manifest.options
    for row, (mind, choice) in enumerate(zip(minds, chosen, strict=True)):
        shares = [round(share, 4) for share in choices[row, 0, : len(names)].exp().tolist()]
        span = OptionSpan(
            mind.memory.steps, names[choice[0]], dict(zip(names, shares, strict=True))
        )
        seen = features[row].numpy().copy()
        mind.decisions.append(Decision(span, seen, situations[row], choice, chances[row]))
        mind.memory.begin(int(choice[0]), MANNER.vectors(choice[1:]))


def _contexts(minds: Sequence[Mind]) -> Tensor:
    return torch.tensor([mind.memory.context() for mind in minds])


def _dice(minds: Sequence[Mind], count: int) -> np.ndarray:
    return np.array([mind.rng.random(count) for mind in minds])
