"""How well inferred actions match recorded ones. An idle key earns nothing."""

from typing import Any

import numpy as np

from agent.controls import to_controls
from worlds.actions import KEYS, held_keys


def mark(recorded: np.ndarray, inferred: np.ndarray) -> dict[str, Any]:
    """Of two ACTION_DTYPE [steps]. A press is one step with a key held; the step must be exact."""
    true, guessed = held_keys(recorded), held_keys(inferred)
    presses, guesses, right = (held.sum(axis=0) for held in (true, guessed, true & guessed))
    keys = [
        {"key": key, "presses": pressed, "f1": 2 * hits / (pressed + said)}
        for key, pressed, said, hits in zip(
            KEYS, presses.tolist(), guesses.tolist(), right.tolist(), strict=True
        )
        if pressed
    ]
    same_bin = to_controls(recorded)[:, -2:] == to_controls(inferred)[:, -2:]
    return {
        "steps": len(recorded),
        # Over all presses, so guesses at keys that the play never uses count against it too.
        "f1": float(2 * right.sum() / (presses + guesses).sum()) if keys else None,
        "mean_f1": float(np.mean([key["f1"] for key in keys])) if keys else None,
        "keys": keys,
        "mouse": [
            _mouse_marks(axis, recorded[axis], inferred[axis], same_bin[:, column])
            for column, axis in enumerate(("pitch", "yaw"))
        ],
    }


def _mouse_marks(
    axis: str, recorded: np.ndarray, inferred: np.ndarray, same_bin: np.ndarray
) -> dict[str, Any]:
    moving = recorded != 0
    return {
        "axis": axis,
        "same_bin": float(same_bin.mean()),
        "same_bin_moving": float(same_bin[moving].mean()) if moving.any() else None,
        "error": float(np.abs(recorded - inferred).mean()),  # degrees a step
    }
