"""VPT's action mapping: groups of keys that exclude each other, and eleven bins a mouse axis."""

import numpy as np

from worlds.actions import ACTION_DTYPE, BIT

_GROUPS = (
    ("forward", "back"),
    ("left", "right"),
    ("sprint", "sneak"),
    ("jump",),
    ("attack",),
    ("use",),
    ("drop",),
    ("inventory",),
    tuple(f"hotbar.{slot}" for slot in range(1, 10)),
)
_GROUP_BITS = [np.array([0, *(BIT[key] for key in group)]) for group in _GROUPS]
_MAX_MOVE = 10.0  # degrees a step
_MOUSE_BINS = 11
_MU = 10.0

# How many values each control has: a group's keys and none of them, then pitch and yaw.
CONTROL_SIZES = (*(len(bits) for bits in _GROUP_BITS), _MOUSE_BINS, _MOUSE_BINS)
# Which of them may be tried at random. The other keys spend an item or put one away, and a
# wandering pitch ends at the ground, from where a clone does not look up again.
HARMLESS = (*(g[0] not in ("use", "drop", "inventory", "hotbar.1") for g in _GROUPS), False, True)


def compress(angles: np.ndarray, largest: float) -> np.ndarray:
    """Angles as -1..1 on the mu-law scale, which is finest near zero."""
    share = np.clip(angles / largest, -1, 1)
    compressed: np.ndarray = np.sign(share) * np.log1p(_MU * np.abs(share)) / np.log1p(_MU)
    return compressed


_LEVELS = np.linspace(-1, 1, _MOUSE_BINS)
_MOVES = np.sign(_LEVELS) * np.expm1(np.abs(_LEVELS) * np.log1p(_MU)) / _MU * _MAX_MOVE


def to_controls(actions: np.ndarray) -> np.ndarray:
    """The nearest controls [steps, len(CONTROL_SIZES)] to actions [steps]."""
    groups = [(actions["keys"][:, None] & bits != 0).argmax(axis=1) for bits in _GROUP_BITS]
    moves = [compress(actions[axis], _MAX_MOVE) for axis in ("pitch", "yaw")]
    bins = [np.rint((move + 1) * (_MOUSE_BINS // 2)) for move in moves]
    return np.stack(groups + bins, axis=1).astype(np.int64)


def to_actions(controls: np.ndarray) -> np.ndarray:
    actions = np.empty(len(controls), ACTION_DTYPE)
    actions["keys"] = sum(bits[controls[:, group]] for group, bits in enumerate(_GROUP_BITS))
    actions["pitch"], actions["yaw"] = _MOVES[controls[:, -2:]].T
    return actions
