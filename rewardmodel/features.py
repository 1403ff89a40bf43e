"""What the reward model reads of an episode: a row of measures for each half second."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate, islice

import numpy as np
from PIL import Image

from rewardmodel import pictures
from worlds.actions import KEYS, Key, held_keys
from worlds.tasks import AGENT_SIZE

VERSION = 2  # rises whenever a row changes, so that no cache or model is stale
STRIDE = 10  # steps between rows
_SLOTS = 9
_MOVES = KEYS.index("pickItem")  # the keys before it are read as they are
ACTION_GROUPS = {"keys": _MOVES + 1, "mouse": 6, "slot": _SLOTS, "uses": _SLOTS + 1}
ACTION_WIDTH = sum(ACTION_GROUPS.values())
CUT_OFF = -1  # the column that marks an ending which the player did not choose
_CHUNK = 64  # frames measured at once


def row_steps(steps: int) -> np.ndarray:
    """The step of each row's frame. A row stands for the steps since the row before it."""
    return np.union1d(np.arange(0, steps, STRIDE), [steps - 1])


@dataclass(frozen=True)
class Encoder:
    """The weightless measures, and beside them perhaps a frozen network's view of each frame."""

    name: str = f"measures/{VERSION}"  # encoders that can give different rows never share one
    size: tuple[int, int] = AGENT_SIZE  # of the frames that it wants
    network: Callable[[np.ndarray], np.ndarray] | None = None
    network_width: int = 0

    @property
    def picture_groups(self) -> list[int]:
        return [*pictures.GROUPS.values(), *([self.network_width] if self.network else [])]

    def rows(
        self, frames: Iterable[np.ndarray], actions: np.ndarray | None, steps: int
    ) -> np.ndarray:
        """float16 [rows, width] from the frames at `row_steps(steps)`.

        A row is the picture, the actions, and whether the episode was cut off there.
        """
        copies, seen = (frame.copy() for frame in frames), []
        while chunk := list(islice(copies, _CHUNK)):
            views = [pictures.measure(_resized(chunk, AGENT_SIZE))]
            if self.network:
                views.append(self.network(_resized(chunk, self.size)))
            seen.append(np.hstack(views))
        done = _action_rows(actions, steps)
        cut_off = np.zeros((len(done), 1))
        if actions is not None:
            cut_off[-1] = not (actions["keys"][-1:] & Key.ESC).any()
        return np.hstack([np.vstack(seen), done, cut_off], dtype=np.float16, casting="unsafe")


def _resized(frames: list[np.ndarray], size: tuple[int, int]) -> np.ndarray:
    if frames[0].shape[1::-1] == size:
        return np.array(frames)
    return np.array([Image.fromarray(each).resize(size, Image.Resampling.BOX) for each in frames])


def _action_rows(actions: np.ndarray | None, steps: int) -> np.ndarray:
    ends = row_steps(steps) + 1
    known = np.zeros((steps, ACTION_WIDTH), np.float32)
    if actions is not None:
        known[: len(actions)] = _action_measures(actions[:steps])
    starts = np.concatenate([[0], ends[:-1]])
    rows: np.ndarray = np.add.reduceat(known, starts) / (ends - starts)[:, None]
    return rows


def _action_measures(actions: np.ndarray) -> np.ndarray:
    """[steps, ACTION_WIDTH]. One column is always 1, which tells missing actions from idle ones."""
    keys = held_keys(actions)
    mouse = np.tanh(np.stack([actions["pitch"], actions["yaw"]], axis=1) / 10)
    turns = actions["pitch"].tolist()
    pitch = np.array(list(accumulate(turns, lambda at, turn: min(max(at + turn, -90), 90)))) / 90
    numbers = keys[:, -_SLOTS:]
    chosen_at = np.maximum.accumulate(np.arange(len(keys)) * numbers.any(axis=1))
    slot = np.eye(_SLOTS)[numbers.argmax(axis=1)[chosen_at]]
    # Scaled so that a row holds its count: each press places a block or empties a bucket.
    uses = STRIDE * (np.diff(keys[:, KEYS.index("use")].astype(int), prepend=0) > 0)
    return np.column_stack(
        [
            *(keys[:, :_MOVES], np.ones(len(keys))),
            *(mouse, np.abs(mouse), pitch, np.abs(pitch)),
            slot,
            *(slot * uses[:, None], uses),
        ]
    )
