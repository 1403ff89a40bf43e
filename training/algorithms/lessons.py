"""Turns a demonstration into lessons: rows that hold the inputs and targets of all three levels."""

from itertools import pairwise

import numpy as np
from scipy.signal import lfilter

from agent.belongings import CARRIED
from agent.controls import CONTROL_SIZES, to_controls
from agent.goals import GOAL, GOAL_STEPS, MANNER, achieved_goals, achieved_manner
from agent.manifest import Manifest
from agent.memory import CONTEXT, INTERFACE, LONGEST_OPTION, OUTCOME, REMEMBERED, TICK, Memory
from training.algorithms.demonstrations import Demonstration, Sightings, monotonous, worth_keeping
from worlds.actions import Action, Key
from worlds.events import UNCOUNTED, Event
from worlds.facts import FACTS
from worlds.playthrough import FINISH
from worlds.tasks import TASKS

UNKNOWN = -1
FORESEEN = FACTS | dict.fromkeys(Event.__members__, 2)  # the values of each auxiliary target
_DISCOUNT = 0.99  # a step
_DULL_SHARE = 0.15  # of the ticks in which nothing changes, in a rewarded task
_CHOICE = 1 + len(MANNER.sizes)
_INTENT = np.dtype(
    [("option", "i2"), ("manner", "f4", len(MANNER.sizes)), ("context", "f4", CONTEXT)]
)
LESSON = np.dtype(
    [
        *((name, "i8") for name in ("step", "frame", "earlier_frame")),
        *((name, "?") for name in ("held_out", "coached", "tick", "ended", "decides")),
        ("task", "i2"),
        ("interface", "f4", INTERFACE),
        ("items", "i2", (CARRIED, 2)),
        # On a tick: how things stood before the option might end, and which should run next.
        ("before", _INTENT),
        ("time_used", "f4"),
        ("past_options", "i2", REMEMBERED),
        ("past_outcomes", "f4", (REMEMBERED, OUTCOME)),
        ("choice", "i2", _CHOICE),
        # The option that ran, and what to do in it.
        ("intent", _INTENT),
        ("goal_bins", "i1", len(GOAL.sizes)),
        ("goal", "f4", len(GOAL.sizes)),  # that the motor policy was working to
        ("controls", "i1", len(CONTROL_SIZES)),
        ("foreseen", "i1", len(FORESEEN)),
        ("value", "f4"),
    ]
)


def lessons_of(shown: Demonstration, manifest: Manifest) -> tuple[np.ndarray, list[np.ndarray]]:
    """LESSON rows, and the frames that they count through."""
    corrections = shown.corrections
    chosen = corrections.chosen if corrections else _choices(shown, manifest)
    choices = corrections.choices if corrections else chosen
    right = corrections.actions if corrections else shown.actions
    controls = to_controls(right)
    steps = _kept_steps(shown, chosen[:, 0], manifest.options.index(FINISH))
    overdue = _overdue(chosen[:, 0])
    if TASKS[shown.task].rewarded:
        options = np.column_stack([chosen[:, 0], choices[:, 0], overdue])
        steps = _thinned(steps, controls, to_controls(shown.actions), options)
    ticks, earlier = (
        steps // TICK,
        np.maximum(steps - TICK, corrections.since if corrections else 0),
    )
    filmed = np.union1d(steps, earlier)
    sightings = shown.sightings(filmed)

    rows = _walk_through(shown, chosen, steps, sightings.events if manifest.items else [])
    rows["task"], rows["held_out"] = manifest.tasks.index(shown.task), shown.held_out
    rows["choice"] = choices[ticks]
    rows["ended"] = rows["tick"] & (rows["choice"][:, 0] != rows["before"]["option"])
    rows["decides"] = rows["ended"] | (rows["tick"] & overdue[ticks])

    goals = achieved_goals(right)
    rows["controls"], rows["goal_bins"] = controls[steps], GOAL.bins(goals[steps])
    rows["goal"] = corrections.goals[ticks] if corrections else goals[ticks * TICK]
    rows["coached"] = corrections is not None
    rows["frame"], rows["earlier_frame"] = np.searchsorted(filmed, [steps, earlier])
    _add_sightings(rows, sightings, shown.actions)
    return rows, [sightings.frames[step] for step in filmed.tolist()]


def _choices(shown: Demonstration, manifest: Manifest) -> np.ndarray:
    """The option and manner [ticks, 1 + manner] at each tick. One that ends it takes the last."""
    ends = np.minimum(np.arange(0, len(shown.actions), TICK) + TICK, len(shown.actions)) - 1
    spans = np.searchsorted([span.start for span in shown.options], ends, side="right") - 1
    choices = np.zeros((len(ends), _CHOICE), np.int64)
    choices[:, 0] = np.array([manifest.options.index(s.option) for s in shown.options])[spans]
    for start, stop in pairwise([*np.flatnonzero(np.diff(choices[:, 0], prepend=-1)), len(ends)]):
        choices[start:stop, 1:] = MANNER.bins(
            achieved_manner(shown.actions[start * TICK : stop * TICK])
        )
    return choices


def _kept_steps(shown: Demonstration, options: np.ndarray, finish: int) -> np.ndarray:
    """Those that are worth keeping, given the option [ticks] that ran."""
    kept, began, running = [], 0, options.tolist()
    for step in range(len(shown.actions)):
        if worth_keeping(step, step - began):
            kept.append(step)
        if step % TICK == 0 and step and running[step // TICK] != running[step // TICK - 1]:
            began = step
        if running[step // TICK] == finish:
            break
    steps = np.array(kept)
    return steps[steps >= shown.corrections.since] if shown.corrections else steps


def _overdue(options: np.ndarray) -> np.ndarray:
    """The ticks at which the planner is asked again, though its option [ticks] has not ended."""
    ticks = np.arange(len(options))
    lasted = ticks - np.maximum.accumulate(ticks * (np.diff(options, prepend=-1) != 0))
    overdue: np.ndarray = (lasted > 0) & (lasted * TICK % LONGEST_OPTION == 0)
    return overdue


def _thinned(
    steps: np.ndarray, right: np.ndarray, played: np.ndarray, options: np.ndarray
) -> np.ndarray:
    """Digging holds the same keys for minutes. A sample of that will do, and every change.

    A learner that is stuck is as monotonous, so every step at which it is corrected stays too.
    """
    running = options[np.arange(len(right)) // TICK]
    corrected = (right != played).any(axis=1) | (running[:, 0] != running[:, 1])
    dull = monotonous(np.column_stack([right, running])) & ~corrected
    sampled = np.random.default_rng(len(right)).random(len(options)) < _DULL_SHARE
    return steps[~dull[steps] | sampled[steps // TICK]]


def _walk_through(
    shown: Demonstration, chosen: np.ndarray, steps: np.ndarray, events: list[int]
) -> np.ndarray:
    """What the agent's memory would have held at these steps. `events` tell of menus, if known."""
    memory, rows = Memory(shown.max_steps), np.zeros(len(steps), LESSON)
    options, manners = chosen[:, 0].tolist(), MANNER.vectors(chosen[:, 1:])
    places = {step: place for place, step in enumerate(steps.tolist())}
    for step, action in enumerate(shown.actions[: steps[-1] + 1].tolist()):
        row = rows[places[step]] if step in places else None
        if step % TICK == 0:
            if row is not None:
                row["tick"], row["time_used"] = True, memory.time_used
                row["before"] = (memory.option, memory.manner, memory.context())
                row["past_options"], row["past_outcomes"] = memory.history()
            memory.begin(options[step // TICK], manners[step // TICK])
        if row is not None:
            row["step"], row["interface"] = step, memory.interface()
            row["intent"] = (memory.option, memory.manner, memory.context())
        memory.note(Action(*action))
        if events:
            memory.reckoning.see_menu(bool(events[step] & Event.MENU.value))
    return rows


def _add_sightings(rows: np.ndarray, sightings: Sightings, actions: np.ndarray) -> None:
    steps = rows["step"]
    rows["foreseen"] = UNKNOWN
    if sightings.facts:
        rows["foreseen"][:, : len(FACTS)] = [sightings.facts[step] for step in steps.tolist()]
    for row, step in enumerate(steps.tolist() if sightings.items else ()):
        rows["items"][row] = sightings.items.get(step, 0)
    if sightings.events:
        soon = np.minimum(steps[:, None] + np.arange(GOAL_STEPS), len(actions) - 1)
        coming = np.bitwise_or.reduce(np.array(sightings.events)[soon], axis=1)
        for column, event in enumerate(Event, len(FACTS)):
            unknown = (coming & UNCOUNTED != 0) & (event != Event.MENU)
            rows["foreseen"][:, column] = np.where(unknown, UNKNOWN, coming & event != 0)
    # Where a task pays nothing, the one thing known to be good is that the player was content.
    rewards = np.array(sightings.rewards or np.zeros(len(actions)))
    rewards[-1] += bool(actions["keys"][-1] & Key.ESC)
    rows["value"] = np.log1p(lfilter([1], [1, -_DISCOUNT], rewards[::-1])[::-1][steps])
