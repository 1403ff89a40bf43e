"""Seats at which an agent plays one task within a budget, and the record of what it did."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch

from agent.acting import Inventory, Mind, propose
from agent.goals import GOAL_STEPS, achieved_goals
from agent.hierarchy import Agent
from agent.memory import TICK
from agent.planner import Situation
from agent.threads import one_thread
from training.algorithms.rewarded.budget import Budget
from training.algorithms.rewarded.curve import LearningCurve, Outcome
from training.algorithms.rewarded.ruts import Boredom
from training.algorithms.rewarded.stretches import step_dtype
from worlds.actions import Action
from worlds.playthrough import Ending
from worlds.seeds import TRAINING_SEEDS
from worlds.tasks import AGENT_SIZE, TaskSpec
from worlds.voxel.camera import Camera
from worlds.voxel.game import Game

_SEATS_A_CORE = 8  # at least: a smaller batch costs more a step than another core saves


class _Episode:
    def __init__(self, agent: Agent, task: TaskSpec, seed: int) -> None:
        self.game, self.mind = Game(task, seed), Mind(agent, task, seed)
        self._dtype = step_dtype(agent.manifest.sizes.features)
        self._rows: list[tuple[object, ...]] = []
        self._paid, self._boredom = False, Boredom()

    def before_tick(self, testing: float) -> None:
        mind = self.mind
        self._before, self._forced = Situation.of(mind.task, mind.memory), mind.must_decide
        self._decisions, mind.greedy = len(mind.decisions), mind.rng.random() < testing

    def step(self, action: Action, inventory: Inventory) -> None:
        game, mind, memory, before = self.game, self.mind, self.mind.memory, self._before
        age, decided = memory.steps % TICK, len(mind.decisions) > self._decisions
        given = (mind.features, game.ledger.progress, age, memory.option, memory.manner)
        answered = (memory.context(), mind.goal, mind.greedy, mind.controls, tuple(action))
        upon = (before.context, before.options, before.outcomes, self._paid, self._forced, decided)
        rut = self._boredom.in_a_rut(mind.features, inventory, memory.reckoning.cursor is not None)
        memory.note(action)
        game.step(action)
        # MineRL's rewards double along the chain. On this scale the last does not drown the first.
        reward = math.log2(1 + game.reward)
        self._rows.append((*given, *answered, reward, rut, *upon, 0, True, True))
        begun = not age and memory.option != before.options[0]
        self._paid = (self._paid and not begun) or reward > 0

    def stretch(self) -> np.ndarray:
        """The rows whose goals have had their time. The others are kept for the next stretch."""
        rows = np.array(self._rows, self._dtype)
        rows["achieved"] = achieved_goals(rows["action"])
        if self.game.ending:
            rows = np.concatenate([rows, rows[rows["age"] == 0][-1:]])
            rows["alive"][-1], rows["paid"][-1] = self.game.ending == Ending.TIME_LIMIT, self._paid
        elif (whole := ((len(rows) - GOAL_STEPS) // TICK + 1) * TICK) > 0:
            rows, self._rows = rows[: whole + 1], self._rows[whole:]
        else:
            return rows[:0]
        rows["acted"][-1], rows["reward"][-1] = False, 0
        return rows


class Playground:
    """Worlds depend on the run's seed and its count of steps, never on the number of cores."""

    def __init__(self, agent: Agent, task: TaskSpec, budget: Budget, seats: int, seed: int) -> None:
        self.curve = LearningCurve()
        self.testing = 0.0  # the share of ticks in which the motor policy draws nothing
        self._agent, self._task, self._budget, self._seed = agent, task, budget, seed
        self._seats: list[_Episode | None] = [None] * seats
        self._cores = max(min(torch.get_num_threads(), seats // _SEATS_A_CORE), 1)

    def play(self, rounds: int) -> np.ndarray:
        """Step each seat `rounds` times, if the budget allows, and give the stretches."""
        budget, count = self._budget, len(self._seats)
        allowed = budget.allowances(count, rounds)
        halls = [range(first, count, self._cores) for first in range(self._cores)]
        with one_thread(), ThreadPoolExecutor(self._cores) as pool:
            played = list(pool.map(partial(self._play_hall, allowed), halls))
        before = budget.spent
        budget.spent += sum(steps for steps, _ in played)
        ended = sorted((each for _, some in played for each in some), key=lambda each: each[:2])
        for turn, _, episode in ended:
            game, at = episode.game, min(before + count * (turn + 1), budget.spent)
            outcome = Outcome(at, game.ending == Ending.GOAL, game.ledger.total, game.steps)
            self.curve.outcomes.append(outcome)
        episodes = [*(episode for _, _, episode in ended), *filter(None, self._seats)]
        return np.concatenate([episode.stretch() for episode in episodes])

    def _play_hall(
        self, allowed: Sequence[int], hall: range
    ) -> tuple[int, list[tuple[int, int, _Episode]]]:
        """How many steps these seats played, and the turn and seat of each episode that ended."""
        camera, steps, ended = Camera(AGENT_SIZE), 0, []
        frames = np.empty((len(hall), *camera.shape), np.uint8)
        for turn in range(max(allowed)):
            free = [seat for seat in hall if turn < allowed[seat]]
            # Episodes start together on a tick, so the upper levels run on one turn in four.
            for seat in free if turn % TICK == 0 else ():
                self._seats[seat] = self._seats[seat] or self._new_episode(seat, turn)
            playing = {seat: episode for seat in free if (episode := self._seats[seat])}
            if playing:
                self._step(list(playing.values()), camera, frames[: len(playing)])
            steps += len(playing)
            for seat, episode in playing.items():
                if episode.game.ending:
                    ended.append((turn, seat, episode))
                    self._seats[seat] = None
        return steps, ended

    def _new_episode(self, seat: int, turn: int) -> _Episode:
        rng = np.random.default_rng([self._seed, self._budget.lifetime, seat, turn])
        seed = int(rng.integers(TRAINING_SEEDS.start, TRAINING_SEEDS.stop))
        return _Episode(self._agent, self._task, seed)

    def _step(self, episodes: Sequence[_Episode], camera: Camera, frames: np.ndarray) -> None:
        for episode, frame in zip(episodes, frames, strict=True):
            camera.render(episode.game.world, frame)
            if episode.game.steps % TICK == 0:
                episode.before_tick(self.testing)
        inventories = [episode.game.inventory() for episode in episodes]
        actions = propose(self._agent, [each.mind for each in episodes], frames, inventories)
        for episode, action, inventory in zip(episodes, actions, inventories, strict=True):
            episode.step(action, inventory)
