"""A spectator who notes the step of each milestone, and keeps one picture of it."""

from typing import TYPE_CHECKING, Any

from training.exhibits import Exhibits

if TYPE_CHECKING:
    import numpy as np

    from agent.spectating import Sight


class Album:
    """Each picture is of the lowest seed that got there, in whatever order the episodes end."""

    def __init__(self) -> None:
        self._stages: dict[int, dict[str, int]] = {}  # by seed, of the episodes under way
        self._taken: dict[int, dict[str, np.ndarray]] = {}  # likewise
        self._kept: dict[str, tuple[int, int, np.ndarray]] = {}  # the seed, the step, the frame

    def see(self, sight: "Sight") -> None:
        seed, reached = sight.game.seed, sight.game.ledger.stages
        known = self._stages.get(seed, {})
        if len(reached) == len(known):
            return
        for name in reached.keys() - known.keys():
            if self._would_keep(name, seed):
                self._taken.setdefault(seed, {})[name] = sight.frame()
        self._stages[seed] = dict(reached)

    def close(self, seed: int) -> dict[str, int]:
        """The episode is whole, so its pictures count. Gives its milestones' steps."""
        stages = self._stages.get(seed, {})
        for name, frame in self._taken.get(seed, {}).items():
            if self._would_keep(name, seed):
                self._kept[name] = (seed, stages[name], frame)
        self.forget(seed)
        return stages

    def forget(self, seed: int) -> None:
        self._stages.pop(seed, None)
        self._taken.pop(seed, None)

    def exhibit(self, exhibits: Exhibits) -> dict[str, dict[str, Any]]:
        return {
            name: {"seed": seed, "step": step, "exhibit": exhibits.add_picture(frame)}
            for name, (seed, step, frame) in self._kept.items()
        }

    def _would_keep(self, name: str, seed: int) -> bool:
        return name not in self._kept or seed < self._kept[name][0]
