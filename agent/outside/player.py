"""An outside policy at play in its own process, and the check of the actions that it gives."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from agent.outside.registry import MINERL_PYTHON, OutsidePolicy
from worlds.actions import BIT, Action, from_minerl
from worlds.errors import UserError
from worlds.guests.crashes import Crashed
from worlds.guests.guest import Guest
from worlds.guests.spare import Spare
from worlds.minerl.settings import GameSettings
from worlds.playthrough import OptionSpan
from worlds.tasks import TaskSpec

SPARE_POLICY = Spare()
_SERVICE = Path(__file__).with_name("service.py")
_MAX_TURN = 180.0  # degrees a step, as in MineRL's action space


class OutsidePlayer:
    def __init__(self, guest: Guest, seconds: float) -> None:
        self._guest, self._seconds = guest, seconds
        self.options: list[OptionSpan] = []

    def act(self, observation: dict[str, Any]) -> Action:
        answer = self._guest.call("act", self._seconds, observation=observation)
        try:
            return _read_action(answer)
        except ValueError as error:
            raise UserError(f"{self._guest.name} gave a bad action: {error}.") from error


@contextmanager
def outside_player(
    policy: OutsidePolicy, task: TaskSpec, seed: int, spare: Spare = SPARE_POLICY
) -> Iterator[OutsidePlayer]:
    """The policy, reset for one episode. If it raises, dies or hangs, this raises Crashed."""
    with spare.lend(policy, lambda: _load(policy)) as guest:
        guest.call("reset", policy.load_seconds, task=task.name, seed=seed)
        yield OutsidePlayer(guest, policy.act_seconds)


def _load(policy: OutsidePolicy) -> Guest:
    name, python = f"The policy {policy.name!r}", policy.python
    if python == MINERL_PYTHON and not (python := GameSettings.from_environment().python):
        raise UserError(f"{name} runs in MineRL's interpreter, and ARENA_MINERL_PYTHON is not set.")
    if shutil.which(python) is None:
        raise UserError(f"{name} runs in {python}, which is no program.")
    guest = Guest(name, [python], _SERVICE)
    with ExitStack() as on_failure:
        on_failure.callback(guest.close)
        try:
            guest.call(
                "load",
                policy.load_seconds,
                factory=policy.factory,
                path=policy.path,
                folder=str(Path(policy.folder).absolute()),
                options=policy.options,
            )
        except Crashed as error:  # another try would end the same way
            raise UserError(str(error)) from error
        on_failure.pop_all()
    return guest


def _read_action(answer: Any) -> Action:
    """Values may be numbers, booleans or arrays, with a batch axis of one as VPT gives them."""
    if not isinstance(answer, dict):
        raise ValueError(f"act() returned a {answer}, not a dictionary")
    action: dict[str, Any] = {}
    for key, value in answer.items():
        if key != "camera" and key not in BIT:
            raise ValueError(f"MineRL has no key {key[:40]!r}")
        numbers = np.ravel(value)
        if key == "camera":
            if (
                numbers.dtype.kind not in "if"
                or len(numbers) != 2
                or not np.isfinite(numbers).all()
            ):
                raise ValueError(f"camera must be a pitch and a yaw, not {str(value)[:40]}")
            action[key] = numbers.clip(-_MAX_TURN, _MAX_TURN)
        elif numbers.tolist() in ([0], [1]):
            action[key] = numbers[0]
        else:
            raise ValueError(f"{key} must be 0 or 1, not {str(value)[:40]}")
    return from_minerl(action)
