"""MineRL's keys and mouse, and the compact form in which they are stepped and stored."""

from collections.abc import Mapping
from enum import IntEnum
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

KEYS = (
    "forward",
    "back",
    "left",
    "right",
    "jump",
    "sneak",
    "sprint",
    "attack",
    "use",
    "drop",
    "inventory",
    "pickItem",
    "swapHands",
    "ESC",
    *(f"hotbar.{slot}" for slot in range(1, 10)),
)
BIT = {key: 1 << index for index, key in enumerate(KEYS)}


class Key(IntEnum):
    """The bits that rules refer to by name. Slot n of the hotbar is `HOTBAR_1 << (n - 1)`."""

    FORWARD = BIT["forward"]
    BACK = BIT["back"]
    LEFT = BIT["left"]
    RIGHT = BIT["right"]
    JUMP = BIT["jump"]
    SNEAK = BIT["sneak"]
    SPRINT = BIT["sprint"]
    ATTACK = BIT["attack"]
    USE = BIT["use"]
    DROP = BIT["drop"]
    INVENTORY = BIT["inventory"]
    ESC = BIT["ESC"]
    HOTBAR_1 = BIT["hotbar.1"]


class Action(NamedTuple):
    keys: int = 0  # the held keys' bits
    pitch: float = 0.0  # degrees, downward
    yaw: float = 0.0  # degrees, to the right


# An episode's actions are one array [steps] of these.
ACTION_DTYPE = np.dtype([("keys", "<u4"), ("pitch", "<f4"), ("yaw", "<f4")])


def from_minerl(action: Mapping[str, Any]) -> Action:
    """Pack MineRL's dictionary. A key that is left out is not pressed."""
    pitch, yaw = action.get("camera", (0.0, 0.0))
    return Action(sum(compress(BIT.values(), map(action.get, KEYS))), float(pitch), float(yaw))


def hotbar_slot(keys: int) -> int | None:
    """The slot, from 0, of the highest number key among these."""
    slots = keys // Key.HOTBAR_1
    return slots.bit_length() - 1 if slots else None


def held_keys(actions: np.ndarray) -> np.ndarray:
    """Booleans [steps, len(KEYS)] from actions [steps]."""
    return (actions["keys"][:, None] >> np.arange(len(KEYS), dtype=np.uint32)) & 1 == 1
