"""Play to be learned from, whoever showed it: stored episodes, or a learner with a coach."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import maximum_filter1d

from agent.belongings import carried
from agent.memory import TICK
from worlds.actions import Action
from worlds.events import EventWatcher
from worlds.facts import facts_of
from worlds.playthrough import OptionSpan
from worlds.tasks import AGENT_SIZE, TaskSpec
from worlds.teachers.players import COACHES
from worlds.voxel.camera import Camera
from worlds.voxel.game import Game

_STRETCH = 32  # steps
_LEAD_IN = 6  # steps either side of a change that show what it takes


@dataclass
class Sightings:
    """What was observed at some steps, by step. Only the frames are always known."""

    frames: dict[int, np.ndarray] = field(default_factory=dict)
    facts: dict[int, tuple[int, ...]] = field(default_factory=dict)
    items: dict[int, np.ndarray] = field(default_factory=dict)  # as `carried` gives them
    events: list[int] = field(default_factory=list)  # of every step, or of none
    rewards: list[float] = field(default_factory=list)  # likewise


@dataclass(frozen=True)
class Corrections:
    """What a coach would have done, at each step of a learner's play."""

    actions: np.ndarray  # [steps]
    choices: np.ndarray  # [ticks, 1 + manner]: the option that should run, and its manner's bins
    chosen: np.ndarray  # the same of the one that did run
    goals: np.ndarray  # [ticks, goal], which the learner's skills set
    since: int = 0  # the step at which the learner joined in, if the coach began alone


@dataclass(frozen=True)
class Demonstration:
    task: str
    max_steps: int
    actions: np.ndarray
    options: list[OptionSpan]  # unused where there are corrections
    sightings: Callable[[np.ndarray], Sightings]  # at these steps, which ascend
    held_out: bool
    corrections: Corrections | None = None


def worth_keeping(step: int, lasted: int) -> bool:
    """Whether a step becomes a lesson. Brief options need every step, and long walks few.

    The step that is kept between two ticks moves on now and then, so that no rhythm is missed.
    """
    stretch = step // _STRETCH
    between = 1 + stretch % (TICK - 1) if lasted < 160 or stretch % 4 == 0 else 0
    return lasted < 24 or step % TICK in (0, between)


def monotonous(doings: np.ndarray) -> np.ndarray:
    """Which steps lie deep in a stretch of one and the same row of `doings` [steps, anything]."""
    changes = np.diff(doings, axis=0, prepend=-1, append=-1).any(axis=1)
    near: np.ndarray = maximum_filter1d(changes, 2 * _LEAD_IN + 1)[:-1]
    return ~near


class Witness:
    """Takes down a voxel game as it is played."""

    def __init__(self, game: Game, items: Sequence[str]) -> None:
        self.sightings = Sightings()
        self._game, self._items, self._events = game, items, EventWatcher(game.world)
        self._lookout = COACHES[game.task.name](game.world, np.random.default_rng(0), True)

    def examine(self) -> None:
        game = self._game
        self.sightings.facts[game.steps] = facts_of(game, self._lookout)
        if inventory := game.inventory():
            self.sightings.items[game.steps] = carried(inventory, self._items)

    def step(self, action: Action) -> None:
        self._game.step(action)
        self.sightings.events.append(self._events.step())
        self.sightings.rewards.append(self._game.reward)


def replayed(
    task: TaskSpec, seed: int, actions: np.ndarray, items: Sequence[str], steps: np.ndarray
) -> Sightings:
    game, camera, wanted = Game(task, seed), Camera(AGENT_SIZE), set(steps.tolist())
    witness = Witness(game, items)
    for step, action in enumerate(actions.tolist()):
        if step in wanted:
            frame = witness.sightings.frames[step] = np.empty(camera.shape, np.uint8)
            camera.render(game.world, frame)
            witness.examine()
        witness.step(Action(*action))
    return witness.sightings
