"""Plays a task with any player. torch is loaded only for a checkpoint."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from agent.eligibility import Player, check_can_play
from agent.observed import OnFrame, play_once
from agent.outside.registry import OutsidePolicy
from agent.outside.team import is_team
from agent.spectating import OnStep, Sight
from worlds.actions import Action
from worlds.conditions import USUAL, Conditions, Interference
from worlds.guests.crashes import Crashed, OnCrash, with_retries
from worlds.playthrough import OptionSpan, Playthrough
from worlds.tasks import VIDEO_SIZE, TaskSpec, playable_task
from worlds.teachers.players import play_script, script_for
from worlds.voxel.camera import Camera
from worlds.voxel.game import Game

_ROUNDS = 100  # steps between chances to report progress or be cancelled


def play(
    task: str | TaskSpec,
    seeds: Sequence[int],
    player: Player,
    *,
    world: str = "voxel",
    on_frame: OnFrame | None = None,
    any_world: bool = False,
    on_crash: OnCrash | None = None,
    on_step: OnStep | None = None,
    meanwhile: Callable[[], object] = lambda: None,
    conditions: Conditions = USUAL,
) -> Iterator[Playthrough]:
    """One episode a seed, by `teacher`, `random`, a checkpoint or an outside policy.

    `on_frame` gets every video frame in one reused buffer, and episodes then follow one another.
    Without it a checkpoint's episodes are played together, and come in the order that they end.
    `meanwhile` is called often in the caller's own thread, to report progress or to stop it.

    The real game and outside policies can crash. The episode is then played again and `on_crash`
    is told; a seed that always crashes is left out, or raises Crashed if there is nobody to tell.
    With `on_frame` the first crash is raised, because the caller must start its film again.
    """
    spec = playable_task(task, world) if isinstance(task, str) else task
    check_can_play(player, spec.name, world, any_world=any_world)
    if isinstance(player, OutsidePolicy) or world == "minerl" or is_team(player):

        def stepped(sight: Sight) -> None:
            meanwhile()
            if on_step:
                on_step(sight)

        for seed in seeds:
            episode = partial(play_once, spec, seed, player, world, on_frame, stepped, conditions)
            yield from [episode()] if on_frame else _unless_lost(episode, seed, on_crash)
        return
    film = _filming(on_frame) if on_frame else None
    if isinstance(player, Path):
        yield from _play_checkpoint(spec, seeds, player, film, on_step, meanwhile, conditions)
        return
    for seed in seeds:
        game = conditions.game(spec, seed)
        script = _Scripted(player, game, on_step, conditions)
        played = play_script(game, script, film)
        script.show()
        yield played


class _Scripted:
    """A script under conditions, and before a spectator."""

    def __init__(
        self, name: str, game: Game, on_step: OnStep | None, conditions: Conditions
    ) -> None:
        self._script, self._game, self._on_step = script_for(name, game), game, on_step
        self._look, self._interference = conditions.look, Interference(conditions, game.seed)
        self.option = ""
        self._span: OptionSpan | None = None

    def act(self) -> Action:
        self.show()
        action = self._script.act()
        if self._script.option != self.option:
            self.option = self._script.option
            self._span = OptionSpan(self._game.steps, self.option)
        return self._interference.taken(action)

    def show(self) -> None:
        if self._on_step and self._game.steps:
            self._on_step(Sight(self._game, self._span, self._look))


def _unless_lost(
    episode: Callable[[], Playthrough], seed: int, on_crash: OnCrash | None
) -> list[Playthrough]:
    try:
        return [with_retries(episode, seed, on_crash)]
    except Crashed:
        if on_crash is None:
            raise
        return []


def _filming(on_frame: OnFrame) -> Callable[[Game], None]:
    camera = Camera(VIDEO_SIZE)
    frame = np.empty(camera.shape, np.uint8)

    def film(game: Game) -> None:
        camera.render(game.world, frame)
        on_frame(frame)

    return film


def _play_checkpoint(
    task: TaskSpec,
    seeds: Sequence[int],
    path: Path,
    film: Callable[[Game], None] | None,
    on_step: OnStep | None,
    meanwhile: Callable[[], object],
    conditions: Conditions,
) -> Iterator[Playthrough]:
    import torch

    from agent.hierarchy import Agent
    from agent.tables import SEATS, Table, advance_all

    agent, waiting = Agent.load(path, task.name), iter(list(seeds))
    cores = 1 if film else torch.get_num_threads()
    seats = 1 if film else min(SEATS, math.ceil(len(seeds) / cores))
    tables = [
        Table(agent, task, waiting, seats, before_step=film, on_step=on_step, conditions=conditions)
        for _ in range(cores)
    ]
    while tables := [table for table in tables if not table.done]:
        yield from (ended.playthrough for ended in advance_all(tables, _ROUNDS))
        meanwhile()
