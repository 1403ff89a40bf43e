"""Two hundred steps that show whether the game obeys: its camera, its keys and ESC.

The BASALT tasks show nothing but the picture, so every check reads that.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from worlds.actions import BIT, Action
from worlds.minerl.diagnosis import Finding
from worlds.playthrough import Ending

STEPS = 200
_SETTLE = 40  # steps for the player to land and the chunks to be drawn
_TURN = 6.0  # degrees: about 27 pixels at the middle of the picture
_FURTHEST = 60  # pixels that a turn is looked for
_LEAST_MOVE = 5  # pixels
_LEAST_CHANGE = 0.01  # of a region's pixels, beyond twice what changes by itself
_VISIBLE = 12  # levels of 255

_VIEW = np.s_[60:260, 160:480]  # clear of the hand and the hotbar
_HOTBAR = np.s_[-22:, 229:411]
# Each key, the steps that it is held, and where it must show.
_KEYS = (
    ("hotbar.5", 1, _HOTBAR),
    ("jump", 1, _VIEW),
    ("forward", 6, _VIEW),
    ("back", 6, _VIEW),
    ("inventory", 1, _VIEW),
)


class Steppable(Protocol):
    steps: int
    ending: Ending | None

    def step(self, action: Action) -> None: ...


@dataclass(frozen=True)
class Trial:
    findings: list[Finding]
    steps: int
    steps_per_second: float  # of the game alone


def try_out(
    game: Steppable, look: Callable[[], np.ndarray], on_frame: Callable[[np.ndarray], object]
) -> Trial:
    """Play a game that has just been reset. `look` gives its present frame."""
    spent = 0.0

    def hold(action: Action, steps: int) -> np.ndarray:
        """The picture afterwards, in grey."""
        nonlocal spent
        for _ in range(steps):
            if not game.ending:
                on_frame(look())
                began = time.perf_counter()
                game.step(action)
                spent += time.perf_counter() - began
        return look().mean(axis=2, dtype=np.float32)

    hold(Action(), _SETTLE)
    findings = [_try_camera(hold), _try_keys(hold)]
    hold(Action(yaw=3.0), STEPS - 1 - game.steps)
    early = game.ending
    hold(Action(BIT["ESC"]), 1)
    if early:
        findings.append(Finding("ESC", False, f"The episode ended early, at step {game.steps}."))
    elif game.ending:
        findings.append(Finding("ESC", True, "It ended the episode."))
    else:
        findings.append(Finding("ESC", False, "It did not end the episode."))
    return Trial(findings, game.steps, game.steps / spent)


Hold = Callable[[Action, int], np.ndarray]


def _try_camera(hold: Hold) -> Finding:
    faults = []
    for name, axis, turn, way in (
        ("yaw", 1, Action(yaw=_TURN), "right"),
        ("pitch", 0, Action(pitch=_TURN), "down"),
    ):
        before = hold(Action(), 2)
        hold(turn, 1)
        moved = picture_shift(before, hold(Action(), 3), axis)
        if moved > -_LEAST_MOVE:  # the picture moves against the turn
            faults.append(f"A positive {name} should turn {way}; the picture moved {moved:+} px.")
    # Look at the ground, where walking shows most.
    hold(Action(pitch=_TURN), 4)
    return Finding("Camera", not faults, " ".join(faults) or "Yaw turns right and pitch down.")


def _try_keys(hold: Hold) -> Finding:
    dead = []
    for key, steps, region in _KEYS:
        earlier, before = hold(Action(), 10), hold(Action(), steps + 3)
        hold(Action(BIT[key]), steps)
        after = hold(Action(), 3)
        by_itself = _change(earlier[region], before[region])
        if _change(before[region], after[region]) < 2 * by_itself + _LEAST_CHANGE:
            dead.append(key)
    if "inventory" not in dead:
        hold(Action(BIT["inventory"]), 1)
    if dead:
        return Finding("Keys", False, f"The picture did not answer to {', '.join(dead)}.")
    return Finding("Keys", True, f"The picture answered to {', '.join(key for key, *_ in _KEYS)}.")


def picture_shift(before: np.ndarray, after: np.ndarray, axis: int) -> int:
    """The pixels by which a grey picture moved down (axis 0) or right (axis 1)."""

    def mismatch(shift: int) -> float:
        return float(np.abs(np.roll(before, shift, axis)[_VIEW] - after[_VIEW]).mean())

    return min(sorted(range(-_FURTHEST, _FURTHEST + 1), key=abs), key=mismatch)


def _change(before: np.ndarray, after: np.ndarray) -> float:
    return float((np.abs(after - before) > _VISIBLE).mean())
