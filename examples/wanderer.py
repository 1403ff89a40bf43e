"""A whole outside policy: it walks towards the darkest thing in view, and stops in the dark."""

from __future__ import annotations

from typing import Any

import numpy as np


class Wanderer:
    def __init__(self, patience: int = 600) -> None:
        self.patience = patience  # steps, after which it gives up

    def reset(self, task: str, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.steps = 0

    def act(self, observation: dict[str, Any]) -> dict[str, Any]:
        self.steps += 1
        ahead = observation["pov"][120:300:4, ::4].mean(axis=(0, 2))  # brightness, left to right
        if ahead.mean() < 25 or self.steps >= self.patience:
            return {"ESC": 1}
        towards_dark = ahead.argmin() / len(ahead) - 0.5
        yaw = 6 * towards_dark + self.rng.normal(0, 1)
        return {"forward": 1, "jump": int(self.steps % 10 == 0), "camera": [0.0, yaw]}
