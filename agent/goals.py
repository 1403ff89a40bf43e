"""What one level asks of the next, in terms that any recording reveals in hindsight.

A goal says what the next half second should achieve. A manner says how an option is carried out.
"""

from dataclasses import dataclass

import numpy as np

from agent.controls import compress
from worlds.actions import BIT

GOAL_STEPS = 10


@dataclass(frozen=True)
class Scale:
    """Vectors that end at 1 in every dimension, and the even bins in which they are chosen."""

    lows: tuple[int, ...]
    sizes: tuple[int, ...]

    def bins(self, vectors: np.ndarray) -> np.ndarray:
        bins: np.ndarray = np.rint((vectors - self.lows) / self._widths()).astype(np.int64)
        return bins

    def vectors(self, bins: np.ndarray) -> np.ndarray:
        vectors: np.ndarray = (bins * self._widths() + self.lows).astype(np.float32)
        return vectors

    def _widths(self) -> np.ndarray:
        widths: np.ndarray = (1 - np.array(self.lows)) / (np.array(self.sizes) - 1)
        return widths


# Ahead, aside, pitch, yaw, then how much it sprints, jumps, attacks and uses.
GOAL = Scale(lows=(-1, -1, -1, -1, 0, 0, 0, 0), sizes=(7, 3, 11, 17, 3, 4, 3, 3))
# How much it sprints, attacks and uses.
MANNER = Scale(lows=(0, 0, 0), sizes=(2, 2, 2))
_HABITUAL = 0.2  # the share of an option's steps above which a key is part of its manner


def achieved_goals(actions: np.ndarray) -> np.ndarray:
    """The goal [steps, 8] that was achieved from each step of actions [steps]."""

    def summed(values: np.ndarray) -> np.ndarray:
        return np.convolve(values, np.ones(GOAL_STEPS))[GOAL_STEPS - 1 :]

    def share(key: str) -> np.ndarray:
        shares: np.ndarray = summed(actions["keys"] & BIT[key] != 0) / summed(np.ones(len(actions)))
        return shares

    moves = [share("forward") - share("back"), share("right") - share("left")]
    turns = [compress(summed(actions["pitch"]), 50), compress(summed(actions["yaw"]), 100)]
    keys = [share(key) for key in ("sprint", "jump", "attack", "use")]
    return np.stack(moves + turns + keys, axis=1).astype(np.float32)


def achieved_manner(actions: np.ndarray) -> np.ndarray:
    """The manner [3] of one option's actions."""
    shares = [np.mean(actions["keys"] & BIT[key] != 0) for key in ("sprint", "attack", "use")]
    return (np.array(shares) > _HABITUAL).astype(np.float32)
