"""DAgger: the learner plays in the voxel world, and a coach says what it should have done."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from agent.acting import Mind, propose
from agent.goals import MANNER
from agent.hierarchy import Agent
from agent.memory import TICK
from training.algorithms.demonstrations import Corrections, Demonstration, Witness, worth_keeping
from worlds.actions import ACTION_DTYPE, Action
from worlds.coaches.coach import Coach, Manner
from worlds.crowds import crowded_game
from worlds.playthrough import Ending, Verdict
from worlds.tasks import AGENT_SIZE, TaskSpec
from worlds.teachers.players import COACHES
from worlds.voxel.camera import Camera
from worlds.voxel.game import Game
from worlds.voxel.scenarios import SCENARIOS

_SEATS = 48
_STRETCH = 12  # ticks, on average, between chances for the other to take over
_ROUTINE = 240  # steps of a routine such as tunnelling, after which there is no more to learn
_CROWDED = 0.3  # the share of helped episodes in a village that are played among a crowd


@dataclass(frozen=True)
class Exercise:
    task: TaskSpec
    seed: int
    help: float  # the share of the time for which the coach plays; at 0 it is a fair trial


@dataclass(frozen=True)
class Practised:
    exercise: Exercise
    verdict: Verdict
    demonstration: Demonstration | None  # where the coach knows the learner's options


class _Seat:
    def __init__(self, agent: Agent, exercise: Exercise) -> None:
        task, seed = exercise.task, exercise.seed
        self.exercise, self._rng = exercise, np.random.default_rng([seed, 4])
        crowded = exercise.help and SCENARIOS[task.name].village and self._rng.random() < _CROWDED
        self.game = crowded_game(task, seed) if crowded else Game(task, seed)
        self.mind, self._names = Mind(agent, task, seed), agent.manifest.options
        self._plans = agent.manifest.levels == 3  # if not, the coach keeps to its own options
        self._witness = Witness(self.game, agent.manifest.items)
        self._coach = None
        if _speaks_of(agent, task, set((kind := COACHES[task.name]).OPTIONS)):
            self._coach = kind(self.game.world, self._rng, best=False)
            self._coach.reckoning = self.mind.memory.reckoning
        self._helping = self._rng.random() < exercise.help
        self._routine = 0  # steps
        self._played: list[Action] = []
        self._advised: list[Action] = []
        self._ticks: list[tuple[Sequence[int], Sequence[int], np.ndarray]] = []
        if self._coach and self._coach.STAGES and exercise.help:
            self._lead_in(self._coach)
        self._since, self._routine = self.game.steps, 0
        self._limit = self._since + self._coach.AMPLE if self._coach else task.max_steps

    def _lead_in(self, coach: Coach) -> None:
        """The coach plays a long task's first options alone and unseen, which is much faster."""
        memory, stages = self.mind.memory, self._rng.integers(-coach.STAGES // 8, coach.STAGES)
        while stages > 0 and not self.game.ending:
            coach.watch()
            if self.game.steps % TICK == 0:
                option, manner = coach.advise_option()
                stages -= option not in (coach.option, *coach.ROUTINE)
                if not stages:
                    return
                self._choice = np.array([self._names.index(option), *manner])
                memory.begin(int(self._choice[0]), MANNER.vectors(self._choice[1:]))
            self.play(None)
            memory.reckoning.see_menu(self.game.world.screen is not None)

    @property
    def over(self) -> bool:
        return bool(self.game.ending) or self.game.steps >= self._limit or self._routine >= _ROUTINE

    def prepare(self, frame: np.ndarray) -> None:
        """Before the learner thinks."""
        if self._coach is None:
            return
        self._witness.sightings.frames[self.game.steps] = frame.copy()
        if worth_keeping(self.game.steps, self.mind.memory.reckoning.lasted):
            self._witness.examine()
        self._coach.watch()
        if self.game.steps % TICK == 0:
            if self._rng.random() < 1 / _STRETCH:
                self._helping = self._rng.random() < self.exercise.help
            option, manner = self._coach.advise_option()
            self._choice = np.array([self._names.index(option), *manner])
            self.mind.told = self._choice if self._helping or not self._plans else None

    def play(self, action: Action | None) -> None:
        """The learner's action, if it has one."""
        memory = self.mind.memory
        if self._coach:
            if self.game.steps % TICK == 0:
                chosen = [memory.option, *MANNER.bins(memory.manner)]
                self._ticks.append((self._choice.tolist(), chosen, self.mind.goal))
                self._coach.begin(self._names[memory.option], Manner(*map(bool, memory.manner)))
            self._advised.append(self._coach.advise_action())
            action = self._advised[-1] if self._helping or action is None else action
            advised = self._names[self._choice[0]]
            usual = advised in self._coach.ROUTINE and advised == self._coach.option
            self._routine = (self._routine + 1) * (usual and action.keys == self._advised[-1].keys)
        assert action is not None
        self._played.append(action)
        memory.note(action)
        self._witness.step(action)

    def result(self) -> Practised:
        self.game.ending = self.game.ending or Ending.TIME_LIMIT
        task, verdict, shown = self.game.task, self.game.playthrough([]).verdict, None
        assert verdict is not None
        if self._coach and self.game.steps > self._since:
            played, advised = (np.array(a, ACTION_DTYPE) for a in (self._played, self._advised))
            choices, chosen, goals = map(np.array, zip(*self._ticks, strict=True))
            corrections = Corrections(advised, choices, chosen, goals, self._since)
            seen = self._witness.sightings
            shown = Demonstration(
                task.name, task.max_steps, played, [], lambda _: seen, False, corrections
            )
        return Practised(self.exercise, verdict, shown)


def practise(agent: Agent, exercises: Iterable[Exercise]) -> Iterator[Practised]:
    """Play them side by side. An episode with a coach is cut off once that would long be done."""
    camera, waiting, seats = Camera(AGENT_SIZE), iter(exercises), list[_Seat]()
    frames = np.empty((_SEATS, *camera.shape), np.uint8)
    while True:
        while len(seats) < _SEATS and (exercise := next(waiting, None)):
            seats.append(_Seat(agent, exercise))
        if not seats:
            return
        for _ in range(TICK):
            if playing := [seat for seat in seats if not seat.over]:
                _step(agent, playing, camera, frames[: len(playing)])
        yield from (seat.result() for seat in seats if seat.over)
        seats = [seat for seat in seats if not seat.over]


def _step(agent: Agent, seats: list[_Seat], camera: Camera, frames: np.ndarray) -> None:
    for seat, frame in zip(seats, frames, strict=True):
        camera.render(seat.game.world, frame)
        seat.prepare(frame)
    minds, inventories = [seat.mind for seat in seats], [seat.game.inventory() for seat in seats]
    for seat, action in zip(seats, propose(agent, minds, frames, inventories), strict=True):
        seat.play(action)


def _speaks_of(agent: Agent, task: TaskSpec, options: set[str]) -> bool:
    names = agent.manifest.options
    offered = set(compress(names, agent.planner.offered[agent.task_index(task.name)].tolist()))
    return options <= set(names) and (agent.manifest.levels < 3 or offered <= options)
