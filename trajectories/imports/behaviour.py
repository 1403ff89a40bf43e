"""How a set of episodes was played: keys, which go together, camera moves and lengths."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from worlds.actions import KEYS, held_keys

# Degrees a step. The edges lie between VPT's eleven camera bins.
CAMERA_EDGES = (0.27, 1.05, 2.31, 4.35, 7.65)
CAMERA_BINS = 2 * len(CAMERA_EDGES) + 1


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


def summarise_actions(episodes: Iterable[np.ndarray]) -> Behaviour:
    """One pass over each episode's actions [steps], holding one episode at a time."""
    steps = idle = 0
    together = np.zeros((len(KEYS), len(KEYS)))
    counts = np.zeros((2, CAMERA_BINS), np.int64)
    moved, largest = np.zeros(2), np.zeros(2)
    for actions in episodes:
        # An episode uses a few dozen combinations of keys, so count those instead of steps.
        combinations, repeats = np.unique(actions["keys"], return_counts=True)
        held = held_keys(combinations.view([("keys", "<u4")])).astype(float)
        together += held.T @ (held * repeats[:, None])
        turns = np.stack([actions["pitch"], actions["yaw"]])
        sizes = np.abs(turns)
        reach = (sizes[:, None] >= np.array(CAMERA_EDGES)[:, None]).sum(1, dtype=np.int8)
        for axis, bins in enumerate(np.where(turns < 0, -reach, reach) + len(CAMERA_EDGES)):
            counts[axis] += np.bincount(bins, minlength=CAMERA_BINS)
        moved += sizes.sum(1, dtype=float)
        largest = np.maximum(largest, sizes.max(1, initial=0))
        steps += len(actions)
        idle += int(np.count_nonzero((actions["keys"] == 0) & ~turns.any(0)))
    camera = {
        name: CameraAxis(float(moved[axis] / max(steps, 1)), float(largest[axis]), row.tolist())
        for axis, (name, row) in enumerate(zip(("pitch", "yaw"), counts, strict=True))
    }
    presses = dict(zip(KEYS, together.diagonal().astype(int).tolist(), strict=True))
    return Behaviour(steps, idle, presses, _correlations(together, steps), camera)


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
