"""The replay of past ticks, which favours what led to a successful termination."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.lib.recfunctions import assign_fields_by_name
from torch import Tensor, nn

from agent.goals import MANNER
from agent.manifest import Manifest
from training.algorithms.hierarchy.settings import ReplaySettings
from training.algorithms.rewarded.stretches import step_dtype


class Windows(NamedTuple):
    """Runs of ticks. Each has one more than the window's length, which is only bootstrapped on."""

    ticks: np.ndarray  # [windows * (window + 1)]
    acted: Tensor  # bool [windows, window + 1]: true up to the first row that closes it
    weights: Tensor  # [windows, 1], which undo the priorities

    def shaped(self, values: Tensor) -> Tensor:
        """From one row a tick to [windows, window + 1, ...]."""
        return values.reshape(*self.acted.shape, *values.shape[1:])

    def mean(self, losses: Tensor, counted: Tensor) -> Tensor:
        """Both are [windows, window + 1]."""
        return (losses * counted * self.weights).sum() / counted.sum().clamp(min=1)


def priorities(ticks: np.ndarray, window: int, success: float) -> np.ndarray:
    """A termination is successful if its option was paid. A closing row starts no window."""
    ended = (ticks["option"] != ticks["past_options"][:, 0]) | ~ticks["alive"]
    found = np.ones(len(ticks))
    for end in np.flatnonzero(ended & ticks["paid"]):
        first = max(end - window, 0)
        first += np.flatnonzero(~ticks["acted"][first:end]).max(initial=-1) + 1
        found[first:end] = success
    favoured: np.ndarray = found * ticks["acted"]
    return favoured


class Replay(nn.Module):
    store: Tensor  # the rows' bytes, so that they are saved with the networks
    added: Tensor

    def __init__(self, manifest: Manifest, settings: ReplaySettings, prioritised: bool) -> None:
        super().__init__()
        self._settings = settings
        self._success = settings.success_priority if prioritised else 1.0
        planned = ("planned", "f4", (1 + len(MANNER.sizes), len(manifest.options)))
        own = [planned, ("bonus", "f4"), ("priority", "f4")]
        self.dtype = np.dtype(step_dtype(manifest.sizes.features).descr + own)
        size = settings.capacity * self.dtype.itemsize
        self.register_buffer("store", torch.zeros(size, dtype=torch.uint8))
        self.register_buffer("added", torch.tensor(0))

    def widened(self, ticks: np.ndarray) -> np.ndarray:
        """With room for the log-chances that the planner's clone gives, and curiosity's pay."""
        wide = np.zeros(len(ticks), self.dtype)
        assign_fields_by_name(wide, ticks)
        return wide

    def add(self, ticks: np.ndarray) -> None:
        ticks["priority"] = priorities(ticks, self._settings.window, self._success)
        self._rows[(int(self.added) + np.arange(len(ticks))) % len(self._rows)] = ticks
        self.added += len(ticks)

    def sample(self, rng: np.random.Generator) -> Windows:
        settings, priority = self._settings, self._rows["priority"].astype(float)
        chances = priority / priority.sum()
        starts = rng.choice(len(chances), settings.windows, p=chances)
        ticks = self._rows[(starts[:, None] + np.arange(settings.window + 1)) % len(chances)]
        acted = np.logical_and.accumulate(ticks["acted"], axis=1)
        acted[:, -1] = False
        weights = 1 / (np.count_nonzero(priority) * chances[starts, None])
        return Windows(ticks.ravel(), torch.from_numpy(acted), torch.from_numpy(weights).float())

    @property
    def _rows(self) -> np.ndarray:
        return self.store.numpy().view(self.dtype)
