"""The two kinds of `.jsonl` that lie beside BASALT's videos. Line i belongs to frame i."""

import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np

from trajectories.imports.failures import BadFile, unreadable
from trajectories.imports.limits import MAX_LINE_LENGTH, MAX_STEPS, TOO_LONG
from worlds.actions import ACTION_DTYPE, BIT, Action
from worlds.events import UNCOUNTED, Event, inventory_change
from worlds.tasks import STEPS_PER_SECOND

DEGREES_PER_PIXEL = 360 / 2400

_KEYBOARD = {
    f"key.keyboard.{name}": BIT[key]
    for name, key in {
        "w": "forward",
        "s": "back",
        "a": "left",
        "d": "right",
        "space": "jump",
        "left.shift": "sneak",
        "left.control": "sprint",
        "e": "inventory",
        "q": "drop",
        "f": "swapHands",
        "escape": "ESC",
        **{str(slot): f"hotbar.{slot}" for slot in range(1, 10)},
    }.items()
}
_BUTTONS = {0: BIT["attack"], 1: BIT["use"], 2: BIT["pickItem"]}

_Number = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]
_Line = TypeVar("_Line")


class _Mouse(msgspec.Struct, rename="camel", gc=False):
    dx: _Number
    dy: _Number
    buttons: list[int]
    new_buttons: list[int] = []
    x: _Number = 0.0
    y: _Number = 0.0


class _Keyboard(msgspec.Struct, gc=False):
    keys: list[str]


class _Stack(msgspec.Struct, gc=False):
    type: str
    quantity: int


class RecorderLine(msgspec.Struct, rename="camel", gc=False):
    mouse: _Mouse
    keyboard: _Keyboard
    hotbar: Annotated[int, msgspec.Meta(ge=0, le=8)] = 0
    tick: int = 0
    is_gui_open: bool | None = None
    inventory: list[_Stack] | None = None  # VPT's recordings have it, and BASALT's do not


class _RolloutLine(msgspec.Struct, gc=False):
    action: dict[str, Any]


@dataclass(frozen=True)
class Recording:
    """A person's keys and mouse, as BASALT's recorder wrote them into one file."""

    lines: list[RecorderLine]

    @property
    def ends_with_escape(self) -> bool:
        """Whether the player ended the episode. In a menu the same key only closes the menu."""
        held = ["key.keyboard.escape" in line.keyboard.keys for line in self.lines]
        return any(
            held[step] and not (step and (held[step - 1] or self.lines[step - 1].is_gui_open))
            for step in range(len(held))[-STEPS_PER_SECOND:]
        )

    def cursors(self) -> list[tuple[float, float] | None]:
        """For each step with a menu open, the cursor on the recorder's 1280x720 screen."""
        return [(line.mouse.x, line.mouse.y) if line.is_gui_open else None for line in self.lines]


def recorded_actions(recordings: Sequence[Recording]) -> np.ndarray:
    """Actions [steps] of one episode from its consecutive files."""
    rows = []
    attack_stuck, slot = False, 0
    for recording in recordings:
        for step, line in enumerate(recording.lines):
            mouse, keys = line.mouse, 0
            # The click that starts a recording is never seen to end, until the next real one.
            if 0 in mouse.new_buttons:
                attack_stuck = step == 0 and mouse.new_buttons == [0]
            for name in line.keyboard.keys:
                keys |= _KEYBOARD.get(name, 0)
            for button in mouse.buttons:
                keys |= _BUTTONS.get(button, 0)
            if attack_stuck:
                keys &= ~BIT["attack"]
            # MineRL has no wheel, so a change of slot stands for that slot's key.
            if line.hotbar != slot:
                slot = line.hotbar
                keys |= BIT["hotbar.1"] << slot
            rows.append((keys, mouse.dy * DEGREES_PER_PIXEL, mouse.dx * DEGREES_PER_PIXEL))
    return np.array(rows, ACTION_DTYPE)


def recorded_events(recordings: Sequence[Recording]) -> np.ndarray | None:
    """Events [steps] of one episode, if its files say whether a menu is open."""
    lines = [line for recording in recordings for line in recording.lines]
    if all(line.is_gui_open is None for line in lines):
        return None
    # A line has the state that its action was taken in, so the next has what came of it.
    events = [
        (Event.MENU if after.is_gui_open else 0) | _change(before.inventory, after.inventory)
        for before, after in pairwise([*lines, lines[-1]])
    ]
    return np.array(events, np.uint8)


def _change(before: list[_Stack] | None, after: list[_Stack] | None) -> int:
    if before is None or after is None:
        return UNCOUNTED
    return 0 if before == after else inventory_change(_counts(before), _counts(after))


def _counts(stacks: list[_Stack]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for stack in stacks:
        counts[stack.type] += stack.quantity
    return counts


def read_action_file(path: Path) -> Recording | np.ndarray:
    """A recorder's file, or the actions [steps] of an agent's rollout; the first line decides."""
    lines = _numbered_lines(path)
    first = next(lines, None)
    if first is None:
        raise BadFile(path, "is empty")
    ((number, fields),) = _decoded(path, [first], dict[str, msgspec.Raw])
    lines = chain([first], lines)
    if "mouse" in fields or "keyboard" in fields:
        return Recording([line for _, line in _decoded(path, lines, RecorderLine)])
    if "action" not in fields:
        raise BadFile(path, f"line {number}: has neither `action` nor `mouse` and `keyboard`")
    rows = []
    for number, line in _decoded(path, lines, _RolloutLine):
        try:
            rows.append(_rollout_action(line.action))
        except ValueError as error:
            raise BadFile(path, f"line {number}: {error}") from None
    return np.array(rows, ACTION_DTYPE)


def _rollout_action(action: dict[str, Any]) -> Action:
    keys, camera = 0, [0.0, 0.0]
    for name, value in action.items():
        # BASALT's script writes arrays with their batch axis, and null for what is no array.
        while isinstance(value, list) and len(value) == 1:
            value = value[0]
        if name == "camera":
            try:
                camera[:] = msgspec.convert(value or camera, tuple[_Number, _Number])
            except msgspec.ValidationError:
                raise ValueError("`camera` must be two numbers, pitch and yaw") from None
        elif name not in BIT:
            raise ValueError(f"{name[:40]!r} is not one of MineRL's keys")
        elif value not in (0, 1, None):
            raise ValueError(f"`{name}` must be 0 or 1")
        elif value:
            keys |= BIT[name]
    return Action(keys, *camera)


def _decoded(
    path: Path, lines: Iterable[tuple[int, str]], shape: type[_Line]
) -> Iterator[tuple[int, _Line]]:
    decoder = msgspec.json.Decoder(shape, strict=False)
    for count, (number, text) in enumerate(lines):
        if count == MAX_STEPS:
            raise BadFile(path, TOO_LONG)
        try:
            yield number, decoder.decode(text)
        except msgspec.DecodeError as error:
            raise BadFile(path, f"line {number}: {error}") from None
        except RecursionError:
            raise BadFile(path, f"line {number}: is nested too deeply") from None


def _numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open("rb") as file, as_text(file) as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH), ""), 1):
                if len(line) == MAX_LINE_LENGTH:
                    reason = f"line {number}: is over the limit of {MAX_LINE_LENGTH:,} characters"
                    raise BadFile(path, reason)
                if not line.isspace():
                    yield number, line
    except OSError as error:
        raise unreadable(path, error) from None


def as_text(file: io.BufferedReader) -> io.TextIOWrapper:
    # The recorder writes typed characters, which we do not use, in the player's own code page.
    return io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), errors="replace")
