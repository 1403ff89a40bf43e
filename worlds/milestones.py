"""Pays a rewarded task's milestones from the inventory, in either world."""

from collections.abc import Mapping

from worlds.tasks import Milestone, TaskSpec

_QUARTERS = (1, 2, 3, 4)


def stages_of(milestone: Milestone) -> dict[str, int]:
    """By name, how many it takes. One that pays many times is also marked at each quarter."""
    amounts = (milestone.times * quarter // 4 for quarter in _QUARTERS)
    return {milestone.name: 1} | {f"{n} {milestone.name}s": n for n in amounts if n > 1}


def stage_names(task: TaskSpec) -> list[str]:
    return [name for milestone in task.milestones for name in stages_of(milestone)]


class MilestoneLedger:
    def __init__(self, task: TaskSpec) -> None:
        self.reached: dict[str, int] = {}  # the step at which each was first paid
        self.stages: dict[str, int] = {}  # likewise, with those on the way to a full payment
        self.total = 0.0  # of the rewards
        self.progress = 0.0  # the share of the payments that are made
        self._milestones = task.milestones
        self._paid = dict.fromkeys((milestone.name for milestone in task.milestones), 0)

    def pay(self, inventory: Mapping[str, int], step: int) -> float:
        """The reward for what is held now and was not paid for before."""
        reward = 0.0
        for milestone in self._milestones:
            held = min(
                sum(int(inventory.get(item, 0)) for item in milestone.items), milestone.times
            )
            if held > self._paid[milestone.name]:
                reward += milestone.reward * (held - self._paid[milestone.name])
                self._paid[milestone.name] = held
                self.reached.setdefault(milestone.name, step)
                for stage, amount in stages_of(milestone).items():
                    if held >= amount:
                        self.stages.setdefault(stage, step)
                self.progress = sum(self._paid.values()) / sum(m.times for m in self._milestones)
        self.total += reward
        return reward

    @property
    def complete(self) -> bool:
        return any(self._paid[last.name] == last.times for last in self._milestones[-1:])
