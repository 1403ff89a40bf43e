"""Everything that is known of an episode step by step, as plain lists."""

from typing import Any

import numpy as np

from trajectories.models import Episode
from worlds.actions import KEYS
from worlds.tasks import STEPS_PER_SECOND


def episode_timeline(episode: Episode) -> dict[str, Any]:
    actions, scores = episode.actions, episode.scores
    series = {each.name: (each.values, each.spread) for each in episode.series.order_by("name")}
    if scores is not None:
        series = {"Judge's score so far": (np.cumsum(scores), None), **series}
    return {
        "steps": episode.steps,
        "steps_per_second": STEPS_PER_SECOND,
        "key_names": list(KEYS),
        "actions": None if actions is None else action_columns(actions),
        "options": episode.trace.options if hasattr(episode, "trace") else [],
        "blocked": episode.trace.blocked if hasattr(episode, "trace") else [],
        "milestones": episode.trace.milestones if hasattr(episode, "trace") else {},
        "series": [
            {"name": name, "values": _numbers(values)}
            | ({} if spread is None else {"spread": _numbers(spread)})
            for name, (values, spread) in series.items()
            if values is not None
        ],
    }


def action_columns(actions: np.ndarray) -> dict[str, Any]:
    moves = {axis: _numbers(actions[axis]) for axis in ("pitch", "yaw")}
    return moves | {"keys": actions["keys"].tolist()}


def _numbers(values: np.ndarray) -> list[float | None]:
    """Rounded to what float32 holds of the largest. JSON has no NaN, so that is null."""
    finite = np.isfinite(values)
    largest = np.abs(values[finite]).max(initial=1e-9)
    rounded = values.astype(float).round(5 - int(np.log10(largest))).astype(object)
    rounded[~finite] = None
    return rounded.tolist()
