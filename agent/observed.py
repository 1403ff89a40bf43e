"""Episodes played from full observations: all in the real game, and outside policies' anywhere."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from agent.eligibility import Player
from agent.outside.player import outside_player
from agent.outside.registry import OutsidePolicy
from agent.outside.team import is_team, team_player
from agent.spectating import OnStep, Sight
from worlds.actions import Action
from worlds.conditions import USUAL, Conditions, Interference
from worlds.minerl.game import MineRLGame
from worlds.minerl.launching import minerl_game
from worlds.playthrough import OptionSpan, Playthrough
from worlds.tasks import VIDEO_SIZE, TaskSpec
from worlds.teachers.players import RandomPlayer
from worlds.voxel.camera import Camera
from worlds.voxel.game import Game

Observation = dict[str, Any]
OnFrame = Callable[[np.ndarray], object]


class Observer(Protocol):
    @property
    def options(self) -> list[OptionSpan]: ...

    def act(self, observation: Observation) -> Action: ...


def play_once(
    task: TaskSpec,
    seed: int,
    player: Player,
    world: str,
    on_frame: OnFrame | None = None,
    on_step: OnStep | None = None,
    conditions: Conditions = USUAL,
) -> Playthrough:
    """One try at one episode. If the game or the policy crashes or hangs, this raises Crashed."""
    interference = Interference(conditions, seed)
    # The player first: it fails in seconds, and the real game takes a minute to start.
    with (
        _observer(player, task, seed) as observer,
        _game(task, seed, world, conditions) as (game, observe),
    ):
        while not game.ending:
            observation = observe()
            if on_frame:
                on_frame(observation["pov"])
            seen = observation | {"pov": interference.seen(observation["pov"])}
            game.step(interference.taken(observer.act(seen)))
            if on_step:
                options = observer.options
                on_step(Sight(game, options[-1] if options else None, conditions.look))
        return replace(game.playthrough(observer.options), blocked=getattr(observer, "blocked", []))


@contextmanager
def _game(
    task: TaskSpec, seed: int, world: str, conditions: Conditions
) -> Iterator[tuple[Game | MineRLGame, Callable[[], Observation]]]:
    if world == "minerl":
        with minerl_game(task, seed) as real:
            yield real, lambda: real.observation
    else:
        game, camera = conditions.game(task, seed), Camera(VIDEO_SIZE, conditions.look)
        yield game, lambda: game.observe(camera)


def _observer(player: Player, task: TaskSpec, seed: int) -> AbstractContextManager[Observer]:
    if isinstance(player, OutsidePolicy):
        return outside_player(player, task, seed)
    if isinstance(player, Path) and is_team(player):
        return team_player(player, task, seed)
    if isinstance(player, Path):
        from agent.hierarchy import Agent
        from agent.watching import CheckpointPlayer

        return nullcontext(CheckpointPlayer(Agent.load(player, task.name), task, seed))
    return nullcontext(_RandomObserver(task, seed))


class _RandomObserver:
    def __init__(self, task: TaskSpec, seed: int) -> None:
        self._script = RandomPlayer(task.max_steps, np.random.default_rng([seed, 1]))
        self.options = [OptionSpan(0, self._script.option)]

    def act(self, observation: Observation) -> Action:
        return self._script.act()
