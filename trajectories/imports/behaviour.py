"""How a set of episodes was played: keys, which go together, camera moves and lengths."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from worlds.actions import ACTION_DTYPE, KEYS, held_keys

# Degrees a step. The edges lie between VPT's eleven camera bins.
CAMERA_EDGES = (0.271, 1.053, 2.317, 4.358, 7.655)
CAMERA_BINS = 2 * len(CAMERA_EDGES) + 1
_AXES = ("pitch", "yaw")
_AT_ONCE = 2**19  # bytes, which stay in the processor's cache


@dataclass(frozen=True)
class CameraAxis:
    mean: float  # degrees a step, whatever the direction
    largest: float
    counts: list[int]  # steps in each of the bins that CAMERA_EDGES bound, most negative first


@dataclass(frozen=True)
class Behaviour:
    steps: int
    idle_steps: int  # no key and no camera move
    presses: dict[str, int]  # steps held
    correlations: dict[str, dict[str, float]]  # Pearson's, among the keys that ever change
    camera: dict[str, CameraAxis]


def summarise_actions(episodes: Iterable[bytes | memoryview]) -> Behaviour:
    """One pass over each episode's stored actions, holding a few episodes at a time."""
    steps = idle = 0
    together = np.zeros((len(KEYS), len(KEYS)))
    counts = np.zeros((2, CAMERA_BINS), np.int64)
    moved, largest = np.zeros(2), np.zeros(2)
    for actions in _joined(episodes):
        keys = actions["keys"].copy()  # a field's own array is several times quicker to go over
        together += _held_together(keys)
        still = keys == 0
        for axis, name in enumerate(_AXES):
            turns = actions[name].copy()
            counts[axis] += _bin_counts(turns)
            sizes = np.abs(turns)
            moved[axis] += sizes.sum(dtype=float)
            largest[axis] = max(largest[axis], sizes.max())
            still &= turns == 0
        steps += len(actions)
        idle += int(np.count_nonzero(still))
    camera = {
        name: CameraAxis(float(moved[axis] / max(steps, 1)), float(largest[axis]), row.tolist())
        for axis, (name, row) in enumerate(zip(_AXES, counts, strict=True))
    }
    presses = dict(zip(KEYS, together.diagonal().astype(int).tolist(), strict=True))
    return Behaviour(steps, idle, presses, _correlations(together, steps), camera)


def _joined(episodes: Iterable[bytes | memoryview]) -> Iterator[np.ndarray]:
    """Actions [steps] of consecutive episodes, since each call to numpy costs a thousand steps."""
    stored = bytearray()
    for episode in episodes:
        stored += episode
        if len(stored) >= _AT_ONCE:
            yield np.frombuffer(stored, ACTION_DTYPE)
            stored = bytearray()
    if stored:
        yield np.frombuffer(stored, ACTION_DTYPE)


def _held_together(keys: np.ndarray) -> np.ndarray:
    """[keys, keys] steps on which both were held. Play uses few combinations, so count those."""
    combinations, repeats = np.unique(keys, return_counts=True)
    held = held_keys(combinations.view([("keys", "<u4")])).astype(float)
    together: np.ndarray = held.T @ (held * repeats[:, None])
    return together


def _bin_counts(turns: np.ndarray) -> np.ndarray:
    below = [np.count_nonzero(turns <= -edge) for edge in reversed(CAMERA_EDGES)]
    below += [np.count_nonzero(turns < edge) for edge in CAMERA_EDGES]
    return np.diff([0, *below, len(turns)])


def _correlations(together: np.ndarray, steps: int) -> dict[str, dict[str, float]]:
    joint = together / max(steps, 1)
    covariance = joint - np.outer(joint.diagonal(), joint.diagonal())
    spread = np.sqrt(covariance.diagonal())
    varying = np.flatnonzero(spread)
    return {
        KEYS[a]: {
            KEYS[b]: round(float(covariance[a, b] / spread[a] / spread[b]), 4) for b in varying
        }
        for a in varying
    }
