"""Turns demonstrations into examples for all three levels: one a tick, with frames on disk."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from agent.controls import to_controls
from agent.goals import GOAL, MANNER, achieved_goals, achieved_manner
from agent.manifest import Manifest
from agent.memory import LONGEST_OPTION, TICK, Memory
from agent.planner import Situation
from worlds.actions import Action
from worlds.playthrough import OptionSpan
from worlds.tasks import AGENT_SIZE, TaskSpec

HELD_OUT_EVERY = 5  # demonstrations


@dataclass(frozen=True)
class Demonstration:
    task: TaskSpec
    actions: np.ndarray
    options: list[OptionSpan]
    frames_at: Callable[[np.ndarray], Iterable[np.ndarray]]  # the small frames of these steps
    first_step: int = 0  # what came before was not the demonstrator's play


@dataclass(frozen=True)
class Lessons:
    frames: np.ndarray  # uint8 [frames, height, width, 3], mapped from the disk
    ticks: dict[str, np.ndarray]  # columns with a row for each tick
    situations: list[Situation]  # of the ticks at which the planner decided, in order


def gather_lessons(
    demonstrations: Iterable[Demonstration], manifest: Manifest, path: Path, seed: int
) -> Lessons:
    rng = np.random.default_rng(seed)
    columns: defaultdict[str, list[np.ndarray]] = defaultdict(list)
    situations: list[Situation] = []
    stored = 0
    with path.open("wb") as file:
        for number, shown in enumerate(demonstrations):
            # Counting back from the end puts the decision to finish on a tick.
            steps = np.arange(len(shown.actions) - 1, -1, -TICK)[::-1]
            ticks, faced = _walk_through(shown, steps, manifest)
            ticks |= _low_level(shown.actions, steps, rng)
            kept = steps >= shown.first_step
            filmed = steps[steps >= shown.first_step - TICK]
            for frame in shown.frames_at(filmed):
                file.write(frame.data)
            frames = stored + np.arange(len(filmed))[len(filmed) - kept.sum() :]
            ticks = {name: column[kept] for name, column in ticks.items()}
            ticks |= {"frame": frames, "earlier_frame": np.maximum(frames - 1, stored)}
            ticks["held_out"] = np.full(len(frames), number % HELD_OUT_EVERY == HELD_OUT_EVERY - 1)
            for name, column in ticks.items():
                columns[name].append(column)
            situations += faced[len(faced) - ticks["decided"].sum() :]
            stored += len(filmed)
    mapped = np.memmap(path, np.uint8, "r", shape=(stored, *AGENT_SIZE[::-1], 3))
    return Lessons(
        mapped, {name: np.concatenate(rows) for name, rows in columns.items()}, situations
    )


def _low_level(
    actions: np.ndarray, steps: np.ndarray, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    goals = achieved_goals(actions)
    # In play the motor policy acts on a goal for a whole tick, so it learns at every age of one.
    ages = np.minimum(rng.integers(TICK, size=len(steps)), steps)
    return {
        "goal_bins": GOAL.bins(goals[steps]),
        "motor_goal": goals[steps - ages],
        "goal_age": ages,
        "controls": to_controls(actions[steps]),
    }


def _walk_through(
    shown: Demonstration, steps: np.ndarray, manifest: Manifest
) -> tuple[dict[str, np.ndarray], list[Situation]]:
    """What the agent's memory would have held at each tick, had it played like this."""
    spans = np.searchsorted([span.start for span in shown.options], steps, side="right") - 1
    options = np.array([manifest.options.index(span.option) for span in shown.options])[spans]
    changes = [*steps[np.diff(options, prepend=-1) != 0], len(shown.actions)]
    until = np.repeat(changes[1:], [-((start - end) // TICK) for start, end in pairwise(changes)])

    task, memory = manifest.tasks.index(shown.task.name), Memory(shown.task.max_steps)
    actions, rows, situations = shown.actions.tolist(), [], []
    for step, option, end in zip(steps.tolist(), options.tolist(), until.tolist(), strict=True):
        for action in actions[memory.steps : step]:
            memory.note(Action(*action))
        row: dict[str, Any] = {"ended": int(option != memory.option)}
        row["decided"] = bool(row["ended"] or memory.must_decide)
        row |= {f"{name}_before": value for name, value in _state(memory).items()}
        if row["decided"]:
            situations.append(Situation.of(task, memory))
            carried_out = shown.actions[step : min(end, step + LONGEST_OPTION)]
            memory.begin(option, achieved_manner(carried_out))
        row["decision"] = [option, *MANNER.bins(memory.manner)]
        rows.append(row | _state(memory))
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}, situations


def _state(memory: Memory) -> dict[str, Any]:
    context = np.array(memory.context(), np.float32)
    return {"context": context, "option": memory.option, "manner": memory.manner}
