"""Ruts: states that a clone never leaves, such as chopping at the sky or walking into a wall.

It is sure of itself there, so it tries nothing else, and no gradient of the reward can show a way
out. In a rut each level is therefore pulled towards trying everything, instead of to its clone.
"""

from collections.abc import Mapping

import numpy as np
from torch import Tensor

from agent.choices import IMPOSSIBLE
from training.algorithms.policy_gradient import expectation

_NEW_VIEW = 0.45  # the features' root-mean-square change, which a step or two of walking passes
_PATIENCE = 100  # steps; a log takes 60 by hand
_PATIENCE_IN_MENUS = 300  # smelting takes 200


class Boredom:
    """One episode's."""

    def __init__(self) -> None:
        self._view: np.ndarray | float = np.inf
        self._inventory: Mapping[str, int] | None = None
        self._steps = 0

    def in_a_rut(self, view: np.ndarray, inventory: Mapping[str, int] | None, menu: bool) -> bool:
        """Take in one more step. In a rut, neither the view nor the inventory changes."""
        self._steps += 1
        if inventory != self._inventory or np.square(view - self._view).mean() > _NEW_VIEW**2:
            self._view, self._inventory, self._steps = view, inventory, 0
        return self._steps >= (_PATIENCE_IN_MENUS if menu else _PATIENCE)


def pull(choices: Tensor, clone: Tensor, stuck: Tensor, to_clone: float, to_any: float) -> Tensor:
    """A loss: KL from the clone, or where `stuck` [n, 1 or choices], from even chances.

    The second KL is the forward one. The entropy's gradient would vanish where it is most needed.
    """
    stuck = stuck[..., None] & (to_any > 0)
    possible = clone > IMPOSSIBLE / 10
    even = possible / possible.sum(-1, keepdim=True)
    narrowness = -(even * choices * stuck).sum((1, 2)).mean()
    return to_clone * expectation(choices, (choices - clone) * ~stuck) + to_any * narrowness
