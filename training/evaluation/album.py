"""A spectator who notes the step of each milestone, and keeps one picture of it."""

import threading
from typing import TYPE_CHECKING, Any, NamedTuple

from training.exhibits import Exhibits

if TYPE_CHECKING:
    import numpy as np

    from agent.spectating import Sight


class _Picture(NamedTuple):
    seed: int
    step: int
    frame: "np.ndarray"


class Album:
    """Each picture is of the lowest seed that got there, in whatever order the episodes end."""

    def __init__(self) -> None:
        self._stages: dict[int, dict[str, int]] = {}  # by seed, of the episodes under way
        self._pictures: dict[str, _Picture] = {}
        self._whole: dict[str, _Picture] = {}  # as they were when an episode last ended
        self._lock = threading.Lock()

    def see(self, sight: "Sight") -> None:
        seed, reached = sight.game.seed, sight.game.ledger.stages
        known = self._stages.get(seed, {})
        if len(reached) == len(known):
            return
        with self._lock:
            for name in reached.keys() - known.keys():
                if name not in self._pictures or seed < self._pictures[name].seed:
                    self._pictures[name] = _Picture(seed, reached[name], sight.frame())
        self._stages[seed] = dict(reached)

    def close(self, seed: int) -> dict[str, int]:
        """The steps of an ended episode's milestones."""
        self._whole = dict(self._pictures)
        return self._stages.pop(seed, {})

    def forget(self, seed: int) -> None:
        """A try has crashed. Whatever can crash is played one episode at a time."""
        self._pictures = dict(self._whole)
        self._stages.pop(seed, None)

    def exhibit(self, exhibits: Exhibits) -> dict[str, dict[str, Any]]:
        return {
            name: {"seed": seed, "step": step, "exhibit": exhibits.add_picture(frame)}
            for name, (seed, step, frame) in self._pictures.items()
        }
