"""Holds an author's policy inside its own interpreter: Python 3.8 or later, and nothing of ours."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from functools import reduce
from importlib import import_module
from typing import Any


class Service:
    def load(self, factory: str, path: list[str], folder: str, options: dict[str, Any]) -> None:
        os.chdir(folder)
        sys.path[:0] = path
        module, _, names = factory.partition(":")
        make: Any = reduce(getattr, names.split("."), import_module(module))
        self._policy = make(**options)

    def reset(self, task: str, seed: int) -> None:
        self._policy.reset(task, seed)

    def act(self, observation: dict[str, Any]) -> Any:
        import numpy as np

        if "inventory" in observation:
            counts = observation["inventory"].items()
            observation["inventory"] = {item: np.array(count, np.int32) for item, count in counts}
        action = self._policy.act(observation)
        return dict(action) if isinstance(action, Mapping) else type(action).__name__
