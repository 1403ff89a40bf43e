"""Cuts a recording where the keys, the mouse, the inventory or the menus start to go otherwise."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from scipy.ndimage import maximum_filter1d

from worlds.actions import Key
from worlds.events import Event

MOMENT = 4  # steps
SLOTS = 9
# What a moment is described by, each mostly from 0 to 1. The hotbar's slots follow.
SIGNALS = (
    "walk",
    "back",
    "strafe",
    "sneak",
    "sprint",
    "attack",
    "menu",
    "jump",
    "use",
    "gain",
    "spend",
    "turning",
    "looking-down",
    "looking-up",
)
_HELD = (Key.FORWARD, Key.BACK, Key.LEFT | Key.RIGHT, Key.SNEAK, Key.SPRINT, Key.ATTACK)
_LINGER = 5  # moments around a click or a jump, since a run of them is one activity
_BRISK_TURN = 20.0  # degrees a moment
_STEEP = 35.0  # degrees of pitch

Recording = tuple[np.ndarray, np.ndarray | None]  # actions and events, each [steps]


@dataclass(frozen=True)
class Stretches:
    """The parts of a recording between its change points."""

    starts: np.ndarray  # [n], in steps
    lengths: np.ndarray  # [n], in moments
    signals: np.ndarray  # [n, SIGNALS and SLOTS], their means


def signals_of(actions: np.ndarray, events: np.ndarray | None) -> np.ndarray:
    """float32 [moments, SIGNALS and SLOTS]."""
    starts = np.arange(0, len(actions), MOMENT)
    steps = np.diff(starts, append=len(actions))
    flags = np.zeros(len(actions), np.uint8) if events is None else events
    menu = flags & Event.MENU.value != 0
    # In a menu the same keys and mouse work a cursor, and move neither the player nor the view.
    keys, pitch, yaw = (np.where(menu, 0, actions[name]) for name in ("keys", "pitch", "yaw"))

    def summed(values: np.ndarray) -> np.ndarray:
        sums: np.ndarray = np.add.reduceat(values, starts, dtype=np.float32)
        return sums

    held = [*(keys & int(bits) != 0 for bits in _HELD), menu]
    brief = [keys & Key.JUMP.value, keys & Key.USE.value]
    brief += [flags & Event.GAINED.value, flags & Event.LOST.value]
    tilts = accumulate(summed(pitch).tolist(), lambda now, by: min(max(now + by, -90.0), 90.0))
    tilt = np.fromiter(tilts, np.float32).clip(-90, 90) / _STEEP
    columns = [
        *(summed(values) / steps for values in held),
        *(maximum_filter1d(summed(values) > 0, _LINGER) for values in brief),
        np.tanh(summed(np.hypot(pitch, yaw)) / _BRISK_TURN),
        tilt.clip(min=0),
        (-tilt).clip(min=0),
    ]
    in_hand = _slots(keys)[starts + steps // 2, None] == np.arange(SLOTS)
    return np.column_stack([*columns, in_hand]).astype(np.float32)


def _slots(keys: np.ndarray) -> np.ndarray:
    """The hotbar's slot [steps], which is the first until a number key is pressed."""
    numbers = keys // Key.HOTBAR_1.value
    latest = np.maximum.accumulate(np.where(numbers, np.arange(len(keys)), 0))
    slots: np.ndarray = np.log2(numbers[latest].clip(min=1)).astype(int)
    return slots


def cut(signals: np.ndarray, penalty: float) -> Stretches:
    """Join neighbours, bottom up, for as long as that adds less squared error than `penalty`."""
    edges, means = np.arange(len(signals) + 1), signals
    while True:
        lengths = np.diff(edges)
        gaps = np.square(np.diff(means, axis=0)).sum(1)
        costs = gaps * lengths[1:] * lengths[:-1] / (lengths[1:] + lengths[:-1])
        # Every join that is cheaper than both of its neighbours is made at once. Alternate ones
        # win ties, so a long still stretch halves in each round.
        costs = costs.round(6) + np.arange(len(costs)) % 2 * 1e-7
        around = np.pad(costs, 1, constant_values=np.inf)
        joined = np.flatnonzero((costs < penalty) & (costs < around[:-2]) & (costs < around[2:]))
        if not len(joined):
            return Stretches(edges[:-1] * MOMENT, lengths, means)
        share = lengths[joined] / (lengths[joined] + lengths[joined + 1])
        both = means[joined + 1] + share[:, None] * (means[joined] - means[joined + 1])
        edges, means = np.delete(edges, joined + 1), np.delete(means, joined + 1, axis=0)
        means[joined - np.arange(len(joined))] = both


def cut_evenly(signals: np.ndarray, steps: int) -> Stretches:
    """Cuts that know nothing of the play, to measure `cut` against."""
    starts = np.arange(0, len(signals), max(round(steps / MOMENT), 1))
    lengths = np.diff(starts, append=len(signals))
    return Stretches(starts * MOMENT, lengths, np.add.reduceat(signals, starts) / lengths[:, None])
