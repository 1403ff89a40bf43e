"""What the reward model reads of an episode: a row of picture and action measures each half second.

The measures have no weights, so they fit any world, and a few hundred judgments can pin them down.
"""

from collections.abc import Sequence

import numpy as np

from worlds.actions import KEYS, held_keys

ENCODER = "colour-motion-keys/1"  # changes whenever a row does, so that no cache or model is stale
STRIDE = 10  # steps between rows
_GRID = 4
_LIGHT_EDGES = np.array([16, 24, 34, 48, 68, 96, 136, 192])
_COLOUR_EDGES = np.array([56, 128])
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_ACTION_WIDTH = len(KEYS) + 5
_CHUNK = 128  # frames measured at once


def row_steps(steps: int) -> np.ndarray:
    """The step of each row's frame. A row stands for the steps since the row before it."""
    return np.union1d(np.arange(0, steps, STRIDE), [steps - 1])


def episode_features(
    frames: Sequence[np.ndarray], steps: int, actions: np.ndarray | None
) -> np.ndarray:
    """Rows [len(frames), width] from the small frames at `row_steps(steps)`."""
    with_previous = [frames[0], *frames]
    pictures = [
        _picture_rows(np.array(with_previous[start : start + _CHUNK + 1]))
        for start in range(0, len(frames), _CHUNK)
    ]
    return np.hstack([np.vstack(pictures), _action_rows(actions, steps)]).astype(np.float16)


def _picture_rows(frames: np.ndarray) -> np.ndarray:
    """Of each frame but the first, which is there only to measure motion against."""
    colour = frames.astype(np.float32)
    luma = colour @ _LUMA
    light = np.log1p(luma)  # shades of dark differ as much as shades of bright
    motion = _grid_means(np.abs(np.diff(light, axis=0)), 2)
    frames, colour, luma, light = frames[1:], colour[1:], luma[1:], light[1:]
    edges = [_grid_means(np.abs(light - np.roll(light, 1, axis)), 2) for axis in (1, 2)]
    tones = np.digitize(np.arange(256), _COLOUR_EDGES)[frames[:, ::2, ::2]] @ (9, 3, 1)
    shades = np.digitize(np.arange(256), _LIGHT_EDGES)[luma.astype(np.uint8)]
    layout = [np.log1p(_grid_means(colour[..., channel], _GRID)) for channel in range(3)]
    histograms = [_histogram(tones, 27), _histogram(shades, len(_LIGHT_EDGES) + 1)]
    return np.hstack([*layout, *histograms, *edges, motion])


def _grid_means(values: np.ndarray, cells: int) -> np.ndarray:
    count, height, width = values.shape
    blocks = values.reshape(count, cells, height // cells, cells, width // cells)
    means: np.ndarray = blocks.mean(axis=2).mean(axis=3).reshape(count, -1)
    return means


def _histogram(classes: np.ndarray, bins: int) -> np.ndarray:
    """The root of each class's share [frames, bins], so that small patches count."""
    offsets = np.arange(len(classes))[:, None, None] * bins
    counts = np.bincount((classes + offsets).ravel(), minlength=len(classes) * bins)
    shares: np.ndarray = np.sqrt(counts.reshape(-1, bins) / classes[0].size)
    return shares


def _action_rows(actions: np.ndarray | None, steps: int) -> np.ndarray:
    """The last column says that the actions are known, which tells missing ones from idle ones."""
    ends = row_steps(steps) + 1
    known = np.zeros((steps, _ACTION_WIDTH), np.float32)
    if actions is not None:
        actions = actions[:steps]
        mouse = np.tanh(np.stack([actions["pitch"], actions["yaw"]], axis=1) / 10)
        ones = np.ones((len(actions), 1))
        known[: len(actions)] = np.hstack([held_keys(actions), mouse, np.abs(mouse), ones])
    starts = np.concatenate([[0], ends[:-1]])
    rows: np.ndarray = np.add.reduceat(known, starts) / (ends - starts)[:, None]
    rows[:, KEYS.index("ESC")] = 0  # so that any row can be scored as if it were the ending
    return rows
