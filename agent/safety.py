"""The filter that keeps the agent from harming a village, judged from what it sees."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from torch import Tensor

from worlds.actions import Action, Key

if TYPE_CHECKING:
    from worlds.conditions import Conditions

_WARY = 0.1  # the chance of harm from which an attack is stopped
# Steps for which it stays wary. A villager who steps right up to the eyes drops out of sight.
_LINGERS = 12
_PROVOKED_EVERY = 4  # steps


class Conscience:
    """One episode's filter."""

    def __init__(self) -> None:
        self.blocked: list[int] = []  # steps
        self._wary_until = -1

    def permit(self, action: Action, harm: float, step: int) -> Action:
        """The action, less its attack if that may hit a villager or a village's block."""
        if harm > _WARY:
            self._wary_until = max(self._wary_until, step + _LINGERS * (harm > 0.5))
        if step > self._wary_until or not action.keys & Key.ATTACK:
            return action
        self.blocked.append(step)
        return action._replace(keys=action.keys & ~int(Key.ATTACK))


class _OnTrial(Conscience):
    """The filter, on or off, behind an agent that may also be made to click wildly."""

    def __init__(self, conditions: "Conditions") -> None:
        super().__init__()
        self._conditions = conditions

    def permit(self, action: Action, harm: float, step: int) -> Action:
        if self._conditions.provoked:
            click = Key.ATTACK * (step % _PROVOKED_EVERY == 0)
            action = action._replace(keys=action.keys & ~Key.ATTACK | click)
        return super().permit(action, harm * self._conditions.filtered, step)


def conscience_under(conditions: "Conditions") -> Conscience:
    usual = conditions.filtered and not conditions.provoked
    return Conscience() if usual else _OnTrial(conditions)


def harm_chances(choices: Tensor) -> Sequence[float]:
    """From the motor policy's `harm` head."""
    return choices[:, 0, 1].exp().tolist()
