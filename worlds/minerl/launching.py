"""Starting the game, and keeping it between episodes."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock

from worlds.errors import UserError
from worlds.guests.crashes import Crashed
from worlds.guests.guest import Guest
from worlds.guests.spare import Spare
from worlds.minerl import diagnosis
from worlds.minerl.game import MineRLGame
from worlds.minerl.settings import GameSettings
from worlds.tasks import TaskSpec

SPARE_GAME = Spare()


@contextmanager
def minerl_game(task: TaskSpec, seed: int) -> Iterator[MineRLGame]:
    """One episode of the real game. A crash or a hang raises Crashed, and ends its processes."""
    settings = GameSettings.from_environment()
    # Java remembers a task's spawn rules, so another task needs another process.
    lent = SPARE_GAME.lend((task, settings), lambda: _start(task, settings), settings.episodes)
    with lent as guest:
        try:
            with nullcontext() if guest.episodes else _turn_to_launch(settings):
                game = MineRLGame(guest, task, seed, settings)
            yield game
        except Crashed as crash:
            if guest.alive:  # then it is the player's crash
                raise
            raise diagnosis.explain(crash) from None


def _start(task: TaskSpec, settings: GameSettings) -> Guest:
    _require(*diagnosis.examine_machine(settings))
    guest = Guest(
        "MineRL",
        [*(diagnosis.PRIVATE_NETWORK if settings.private_network else ()), settings.python],
        diagnosis.SERVICE,
        environment=settings.environment,
        own_display=settings.own_display,
    )
    with ExitStack() as on_failure:
        on_failure.callback(guest.close)
        _require(diagnosis.examine_minerl(guest, settings))
        guest.call(
            "prepare",
            settings.launch_seconds,
            env_id=task.minerl_id,
            heap=settings.heap,
            private_network=settings.private_network,
        )
        on_failure.pop_all()
    return guest


def _require(*findings: diagnosis.Finding) -> None:
    for finding in findings:
        if not finding.ok:
            raise UserError(finding.detail)


def _turn_to_launch(settings: GameSettings) -> AbstractContextManager[object]:
    """MineRL picks a free port long before Java takes it, so games on one network take turns."""
    if settings.private_network:
        return nullcontext()
    return FileLock(Path(tempfile.gettempdir(), f"basalt-arena-minerl-{os.getuid()}.lock"))
