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

    def within(self, bins: np.ndarray, dice: np.ndarray) -> np.ndarray:
        """Any point of these bins, by dice in 0..1, so that the vectors are continuous."""
        vectors: np.ndarray = np.clip(self.vectors(bins + dice - 0.5), self.lows, 1)
        return vectors.astype(np.float32)

    def _widths(self) -> np.ndarray:
        widths: np.ndarray = (1 - np.array(self.lows)) / (np.array(self.sizes) - 1)
        return widths


# Ahead, aside, pitch, yaw, then how much it sprints, jumps, attacks and uses.
GOAL = Scale(lows=(-1, -1, -1, -1, 0, 0, 0, 0), sizes=(7, 3, 11, 17, 3, 4, 3, 3))
# Whether it sprints, and whether it jumps all the while that it does.
MANNER = Scale(lows=(0, 0), sizes=(2, 2))
_SPRINTING, _LEAPING = 0.1, 0.9  # the shares of steps from which they count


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
    """The manner [2] of one option's actions."""
    sprinted = actions["keys"][actions["keys"] & BIT["sprint"] != 0]
    sprints = len(sprinted) > _SPRINTING * len(actions)
    leaps = sprints and np.mean(sprinted & BIT["jump"] != 0) > _LEAPING
    return np.array([sprints, leaps], np.float32)
