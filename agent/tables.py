"""Many episodes of the agent stepped together, one table of them on each core."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np

from agent.acting import Decision, Mind, act
from agent.hierarchy import Agent
from agent.memory import TICK
from agent.safety import conscience_under
from agent.spectating import OnStep, Sight
from agent.threads import one_thread
from worlds.conditions import USUAL, Conditions, Interference
from worlds.playthrough import Playthrough
from worlds.seeds import MAX_SEED
from worlds.tasks import AGENT_SIZE, TaskSpec
from worlds.voxel.camera import Camera
from worlds.voxel.game import Game

SEATS = 32  # past this a larger batch is no faster a frame


@dataclass(frozen=True)
class AgentPlay:
    playthrough: Playthrough
    decisions: list[Decision]
    glimpses: list[np.ndarray]  # the small frames that were asked for


@dataclass(frozen=True)
class _Seat:
    game: Game
    mind: Mind
    interference: Interference
    glimpses: list[np.ndarray] = field(default_factory=list)


@dataclass
class Table:
    """Seats the next seed whenever an episode ends, until the seeds run out."""

    agent: Agent
    task: TaskSpec
    seeds: Iterator[int]  # bits above MAX_SEED give the same world, and the agent other luck
    seats: int = SEATS
    glimpse_every: int = 0  # keep the frames of these steps, and the last one
    before_step: Callable[[Game], None] | None = None
    on_step: OnStep | None = None
    conditions: Conditions = USUAL
    steps: int = 0  # played so far, in all episodes
    done: bool = False
    _taken: list[_Seat] = field(default_factory=list)

    def advance(self, rounds: int) -> list[AgentPlay]:
        """Step every seat `rounds` times, and give the episodes that ended."""
        camera = Camera(AGENT_SIZE, self.conditions.look)
        frames = np.empty((self.seats, *camera.shape), np.uint8)
        ended: list[AgentPlay] = []
        for turn in range(rounds):
            # Episodes start together on a tick, so the upper levels run on one turn in four.
            if turn % TICK == 0:
                self._fill_seats()
            if self._taken:
                ended += self._step(camera, frames[: len(self._taken)])
        return ended

    def _fill_seats(self) -> None:
        while len(self._taken) < self.seats and (seed := next(self.seeds, None)) is not None:
            mind = Mind(self.agent, self.task, seed)
            mind.conscience = conscience_under(self.conditions)
            game = self.conditions.game(self.task, seed & MAX_SEED)
            self._taken.append(_Seat(game, mind, Interference(self.conditions, seed)))
        self.done = not self._taken

    def _step(self, camera: Camera, frames: np.ndarray) -> list[AgentPlay]:
        seats = self._taken
        for seat, frame in zip(seats, frames, strict=True):
            camera.render(seat.game.world, frame)
            frame[:] = seat.interference.seen(frame)
        inventories = [seat.game.inventory() for seat in seats]
        actions = act(self.agent, [seat.mind for seat in seats], frames, inventories)
        for seat, frame, action in zip(seats, frames, actions, strict=True):
            step = seat.game.steps
            if self.before_step:
                self.before_step(seat.game)
            seat.game.step(seat.interference.taken(action))
            if self.on_step:
                option = seat.mind.decisions[-1].span if seat.mind.decisions else None
                self.on_step(Sight(seat.game, option, self.conditions.look))
            if self.glimpse_every and (seat.game.ending or step % self.glimpse_every == 0):
                seat.glimpses.append(frame.copy())
        self.steps += len(seats)
        self._taken = [seat for seat in seats if not seat.game.ending]
        return [_result(seat) for seat in seats if seat.game.ending]


def _result(seat: _Seat) -> AgentPlay:
    spans = [decision.span for decision in seat.mind.decisions]
    playthrough = replace(seat.game.playthrough(spans), blocked=seat.mind.conscience.blocked)
    return AgentPlay(playthrough, seat.mind.decisions, seat.glimpses)


def advance_all(tables: Sequence[Table], rounds: int) -> list[AgentPlay]:
    """Advance each table in a thread of its own. Rendering and the networks release the GIL."""
    with one_thread(), ThreadPoolExecutor(len(tables)) as pool:
        ended = pool.map(lambda table: table.advance(rounds), tables)
        return [play for plays in ended for play in plays]
