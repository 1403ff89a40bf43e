"""What a run plays for: a rewarded task, perhaps cut at a milestone. Loads no torch."""

import re
from dataclasses import replace

from worlds.errors import UserError
from worlds.tasks import TASKS, TaskSpec

_GOAL = re.compile(r"(\w+)(?::([0-9]{1,9}))?")


def until(task: TaskSpec, milestone: str = "", max_steps: int | None = None) -> TaskSpec:
    """The task, ending at `stone_pickaxe` or at `log:16`, or else after `max_steps`."""
    if not task.rewarded:
        paying = ", ".join(name for name, spec in TASKS.items() if spec.rewarded)
        raise UserError(f"{task.name} pays no reward. These do: {paying}.")
    if max_steps is not None:
        if not 0 < max_steps <= task.max_steps:
            raise UserError(f"An episode of {task.name} lasts 1 to {task.max_steps:,} steps.")
        task = replace(task, max_steps=max_steps)
    if not milestone:
        return task
    names = [each.name for each in task.milestones]
    asked = _GOAL.fullmatch(milestone.strip().lower())
    if asked is None or asked[1] not in names:
        raise UserError(
            f"{task.name} has no milestone {milestone[:40]!r}. It has: {', '.join(names)}."
        )
    *before, last = task.milestones[: names.index(asked[1]) + 1]
    times = int(asked[2] or last.times)
    if not 0 < times <= last.times:
        raise UserError(f"{task.name} pays for {last.name} from 1 to {last.times} times.")
    return replace(task, milestones=(*before, replace(last, times=times)))
