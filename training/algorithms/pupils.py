"""The two kinds of planner that can be tuned, and how each gets its practice."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from pathlib import Path

import numpy as np
import torch

import worlds
from agent.hierarchy import Agent
from agent.memory import TICK
from agent.outside.team import MEMBER, Team, is_team
from agent.playing import play
from agent.recalling import recall, trail_of
from agent.tables import SEATS, Table, advance_all
from agent.trails import FramesAt, Trail, shrunk
from rewardmodel.features import STRIDE, row_steps
from training.algorithms.experience import Menu
from worlds.conditions import Conditions
from worlds.guests.crashes import Crashed, with_retries
from worlds.playthrough import FINISH, OptionSpan, Playthrough
from worlds.seeds import MAX_SEED
from worlds.tasks import AGENT_SIZE, TaskSpec

MANNERS: tuple[tuple[str, ...], ...] = (("walking", "sprinting"), ("running level", "leaping"))
PLAYS_A_SEED = 4  # where a world's luck can be held while the agent's varies
_ROUNDS = 20 * TICK
_MOST_LOST = 3  # seeds in a row that keep crashing, after which the game is taken to be broken


@dataclass(frozen=True)
class Practice:
    seed: int
    trail: Trail
    glimpses: Sequence[np.ndarray]  # the frames that the reward model reads
    actions: np.ndarray


class Pupil:
    """A checkpoint that is being tuned on one task. Only that task's leanings ever change."""

    def __init__(self, path: Path, task: TaskSpec, world: str) -> None:
        self.player = Team.load(path) if is_team(path) else Agent.load(path, task.name)
        manifest = self.player.manifest
        self.task, self.world = task, world
        if isinstance(self.player, Team):
            self._weights, manners = self.player.weights, MANNERS[:0]
        else:
            index = self.player.task_index(task.name)
            self._weights, manners = self.player.planner.leanings.weights[index].numpy(), MANNERS
        self._parents = self._weights.copy()
        options = tuple(name.removeprefix(MEMBER) for name in manifest.options)
        self.menu = Menu(options, manners, manifest.options.index(FINISH))
        self.leanings = np.zeros_like(self._parents)

    @property
    def batched(self) -> bool:
        return self.world == "voxel" and isinstance(self.player, Agent)

    def lean(self, leanings: np.ndarray) -> None:
        self.leanings, self._weights[:] = leanings, self._parents + leanings

    def sign(self, made_by: str) -> None:
        self.player.manifest = replace(self.player.manifest, world=self.world, made_by=made_by)

    def recall(self, spans: Sequence[OptionSpan], actions: np.ndarray, frames: FramesAt) -> Trail:
        if isinstance(self.player, Team):
            return self.player.recall(self.task, spans, frames)
        return recall(self.player, self.task, spans, actions, frames)

    def practise(
        self, seeds: Sequence[int], patience: int, scratch: Path, tick: Callable[[int], None]
    ) -> Iterator[list[Practice]]:
        """Each seed's episodes, once all of them have ended. `tick` gets the steps as they pass.

        Batched episodes run out of time after `patience` steps.
        """
        if self.batched:
            return self._at_tables(seeds, patience, tick)
        return self._one_by_one(seeds, scratch, tick)

    def _at_tables(
        self, seeds: Sequence[int], patience: int, tick: Callable[[int], None]
    ) -> Iterator[list[Practice]]:
        agent, cores = self.player, torch.get_num_threads()
        assert isinstance(agent, Agent)
        tickets = [seed + luck * (MAX_SEED + 1) for seed in seeds for luck in range(PLAYS_A_SEED)]
        seats, waiting = min(SEATS, ceil(len(tickets) / cores)), iter(tickets)
        cut = Conditions(steps=patience)
        tables = [
            Table(agent, self.task, waiting, seats, STRIDE, conditions=cut) for _ in range(cores)
        ]
        ended: dict[int, list[Practice]] = {seed: [] for seed in seeds}
        while playing := [table for table in tables if not table.done]:
            before = sum(table.steps for table in playing)
            plays = advance_all(playing, _ROUNDS)
            tick(sum(table.steps for table in playing) - before)
            for each in plays:
                seed, actions = each.playthrough.seed, each.playthrough.actions
                trail = trail_of(agent, each.decisions)
                ended[seed].append(Practice(seed, trail, each.glimpses, actions))
                if len(ended[seed]) == PLAYS_A_SEED:
                    yield ended.pop(seed)

    def _one_by_one(
        self, seeds: Sequence[int], scratch: Path, tick: Callable[[int], None]
    ) -> Iterator[list[Practice]]:
        self.player.save(path := scratch / "pupil.safetensors")
        lost = 0
        for seed in seeds:
            try:
                yield [with_retries(partial(self._watched, path, seed, tick), seed, None)]
                lost = 0
            except Crashed:
                if (lost := lost + 1) == min(_MOST_LOST, len(seeds)):
                    raise

    def _watched(self, path: Path, seed: int, tick: Callable[[int], None]) -> Practice:
        seen: list[np.ndarray] = []

        def watch(frame: np.ndarray) -> None:
            tick(1)
            if self.world != "voxel":
                seen.append(shrunk(frame))

        def frames_at(steps: np.ndarray) -> Iterator[np.ndarray]:
            if seen:
                return (seen[step] for step in steps)
            return worlds.replay(self.task.name, seed, played.actions, AGENT_SIZE, steps)

        played: Playthrough
        [played] = play(
            self.task.name, [seed], path, world=self.world, on_frame=watch, any_world=True
        )
        glimpses = [frame.copy() for frame in frames_at(row_steps(len(played.actions)))]
        trail = self.recall(played.options, played.actions, frames_at)
        return Practice(seed, trail, glimpses, played.actions)
