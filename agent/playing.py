"""Plays a task with any player. torch is loaded only for a checkpoint."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from worlds.playthrough import Playthrough
from worlds.tasks import VIDEO_SIZE, TaskSpec, playable_task
from worlds.teachers.players import play_script, script_for
from worlds.voxel.game import Game
from worlds.voxel.world import Camera

OnFrame = Callable[[np.ndarray], object]
_ROUNDS = 100  # steps between chances to report progress or be cancelled


def play(
    task: str,
    seeds: Sequence[int],
    player: str | Path,
    *,
    world: str = "voxel",
    on_frame: OnFrame | None = None,
) -> Iterator[Playthrough]:
    """One episode a seed, by `teacher`, `random` or a checkpoint.

    `on_frame` gets every video frame in one reused buffer, and episodes then follow one another.
    Without it a checkpoint's episodes are played together, and come in the order that they end.
    """
    spec = playable_task(task, world)
    film = _filming(on_frame) if on_frame else None
    if isinstance(player, Path):
        yield from _play_checkpoint(spec, seeds, player, film)
        return
    for seed in seeds:
        game = Game(spec, seed)
        yield play_script(game, script_for(player, game), film)


def _filming(on_frame: OnFrame) -> Callable[[Game], None]:
    camera = Camera(VIDEO_SIZE)
    frame = np.empty(camera.shape, np.uint8)

    def film(game: Game) -> None:
        camera.render(game.world, frame)
        on_frame(frame)

    return film


def _play_checkpoint(
    task: TaskSpec, seeds: Sequence[int], path: Path, film: Callable[[Game], None] | None
) -> Iterator[Playthrough]:
    import torch

    from agent.hierarchy import Agent
    from agent.tables import SEATS, Table, advance_all

    agent, waiting = Agent.load(path), iter(list(seeds))
    cores = 1 if film else torch.get_num_threads()
    seats = 1 if film else min(SEATS, math.ceil(len(seeds) / cores))
    tables = [Table(agent, task, waiting, seats, before_step=film) for _ in range(cores)]
    while tables := [table for table in tables if not table.done]:
        yield from (ended.playthrough for ended in advance_all(tables, _ROUNDS))
