"""One step of the agent in many episodes at once. It is given observations and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from agent.belongings import carried
from agent.choices import draw, log_chance
from agent.controls import CONTROL_SIZES, to_actions
from agent.goals import GOAL, MANNER
from agent.hierarchy import Agent
from agent.intent import Intent
from agent.memory import TICK, Memory
from agent.planner import Situation, Situations
from agent.safety import Conscience, harm_chances
from worlds.actions import Action, Key
from worlds.playthrough import FINISH, OptionSpan
from worlds.tasks import TASKS, TaskSpec

Inventory = Mapping[str, Any] | None  # where the task shows it
# Below 1, the lower levels drop what they hardly believe in. The planner's chances stand.
TEMPERATURE = 0.5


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
        self.levels = agent.levels_for(self.task)
        # A rewarded task that is cut short keeps the clock that the planner was cloned on.
        self.memory = Memory((TASKS[task.name] if task.rewarded else task).max_steps)
        self.goal = np.zeros(len(GOAL.sizes), np.float32)
        self.decisions: list[Decision] = []
        self.conscience = Conscience()
        self.told: np.ndarray | None = (
            None  # a choice that stands in for the planner's, in practice
        )
        self.rng = np.random.default_rng([seed, 2])
        self.greedy = False  # whether the motor policy takes its likeliest controls
        self.features = self.controls = np.empty(0)  # of the latest step
        self._frames: list[np.ndarray] = []

    @property
    def must_decide(self) -> bool:
        every = self.levels.option_steps
        return self.memory.steps % every == 0 if every else self.memory.must_decide

    def earlier_frame(self, frame: np.ndarray) -> np.ndarray:
        """Remember this frame, and give the one of a tick ago, or the first."""
        self._frames = [*self._frames[-TICK:], frame.copy()]
        return self._frames[0]


def act(
    agent: Agent, minds: Sequence[Mind], frames: np.ndarray, inventories: Sequence[Inventory]
) -> list[Action]:
    """Each mind's action on seeing its frame of uint8 [n, height, width, 3]. All play one task."""
    actions = propose(agent, minds, frames, inventories)
    for mind, action in zip(minds, actions, strict=True):
        mind.memory.note(action)
    return actions


@torch.inference_mode()
def propose(
    agent: Agent, minds: Sequence[Mind], frames: np.ndarray, inventories: Sequence[Inventory]
) -> list[Action]:
    """As `act`, but each memory still has to note the action that is really taken."""
    features, harms = perceive(agent, minds, frames, inventories)
    ages = [mind.memory.steps % TICK for mind in minds]
    if ticking := [row for row, age in enumerate(ages) if not age]:
        _think(agent, [minds[row] for row in ticking], features[ticking])

    goals = torch.from_numpy(np.array([mind.goal for mind in minds]))
    choices = minds[0].levels.motor(features, _intent(minds), goals, torch.tensor(ages))
    controls = draw(choices, _dice(minds, len(CONTROL_SIZES)), TEMPERATURE)
    for row, (mind, seen) in enumerate(zip(minds, features.numpy(), strict=True)):
        if mind.greedy:
            controls[row] = choices[row].argmax(-1).numpy()
        mind.features, mind.controls = seen, controls[row]
    finish = agent.manifest.options.index(FINISH)
    return [
        Action(int(Key.ESC))
        if mind.memory.option == finish
        else mind.conscience.permit(Action(*action), harm, mind.memory.steps)
        for mind, action, harm in zip(minds, to_actions(controls).tolist(), harms, strict=True)
    ]


def perceive(
    agent: Agent, minds: Sequence[Mind], frames: np.ndarray, inventories: Sequence[Inventory]
) -> tuple[Tensor, Sequence[float]]:
    """The features that all levels share, and the chance that an attack would harm a village."""
    earlier = [mind.earlier_frame(frame) for mind, frame in zip(minds, frames, strict=True)]
    seen = agent.motor.see(torch.from_numpy(frames), torch.from_numpy(np.array(earlier)))
    if tally := agent.motor.belongings.tally:
        for mind, shown in zip(minds, tally.sees_menus(seen), strict=True):
            mind.memory.reckoning.see_menu(shown)
    interface = torch.tensor([mind.memory.interface() for mind in minds], dtype=torch.float32)
    items = np.array([carried(inventory, agent.manifest.items) for inventory in inventories])
    features = agent.motor.belongings(seen, interface, torch.from_numpy(items))
    return features, harm_chances(agent.motor.harm(seen))


def _think(agent: Agent, minds: Sequence[Mind], features: Tensor) -> None:
    """End the options that are over, have the planner replace them, and set every goal."""
    skills, _, fixed_length = minds[0].levels
    goals, terminations, _ = skills(features, _intent(minds))
    ended = draw(terminations, _dice(minds, 1), TEMPERATURE)[:, 0] * (not fixed_length)
    dice = _dice(minds, 1 + len(MANNER.sizes))  # always cast, so two planners share their luck
    due = [row for row, mind in enumerate(minds) if ended[row] or mind.must_decide]
    if planned := [row for row in due if minds[row].told is None]:
        _plan(agent, [minds[row] for row in planned], features[planned], dice[planned])
    for mind in minds:
        if mind.told is not None:
            mind.memory.begin(int(mind.told[0]), MANNER.vectors(mind.told[1:]))
    if rows := planned + [row for row, mind in enumerate(minds) if mind.told is not None]:
        goals[rows] = skills(features[rows], _intent([minds[row] for row in rows])).goal
    bins = draw(goals, _dice(minds, len(GOAL.sizes)), TEMPERATURE)
    for mind, goal in zip(minds, GOAL.within(bins, _dice(minds, len(GOAL.sizes))), strict=True):
        mind.goal = goal


def _plan(agent: Agent, minds: Sequence[Mind], features: Tensor, dice: np.ndarray) -> None:
    situations = [Situation.of(mind.task, mind.memory) for mind in minds]
    choices = agent.planner(Situations.stack(features, situations))
    chosen = draw(choices, dice)
    chances = log_chance(choices, torch.from_numpy(chosen)).tolist()
    names = agent.manifest.options
    for row, (mind, choice) in enumerate(zip(minds, chosen, strict=True)):
        offered = agent.planner.offered[mind.task].tolist()
        shares = zip(names, choices[row, 0].exp().tolist(), offered, strict=True)
        odds = {name: round(share, 4) for name, share, usable in shares if usable or share > 1e-4}
        span = OptionSpan(mind.memory.steps, names[choice[0]], odds, tuple(choice[1:].tolist()))
        seen = features[row].numpy().copy()
        mind.decisions.append(Decision(span, seen, situations[row], choice, chances[row]))
        mind.memory.begin(int(choice[0]), MANNER.vectors(choice[1:]))


def _intent(minds: Sequence[Mind]) -> Intent:
    return Intent.of([mind.memory for mind in minds])


def _dice(minds: Sequence[Mind], count: int) -> np.ndarray:
    return np.array([mind.rng.random(count) for mind in minds])
