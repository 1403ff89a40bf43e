"""Measures of a small frame that need no weights, and so fit any world."""

from functools import cache

import numpy as np
from PIL import Image

_GRID = 4
_HUES = 8
_COLOURS = 4 + 4 * _HUES  # greys, then each hue pale or deep, and dim or bright
_SHADES = 16
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_REGIONS = {  # of the grid
    "colours": np.s_[:, :],
    "colours_ahead": np.s_[1:3, 1:3],
    "colours_above": np.s_[:2, 1:3],
    "colours_below": np.s_[2:, :3],
    "colours_in_hand": np.s_[3:, 3:],
}
GROUPS = dict.fromkeys(_REGIONS, _COLOURS) | {
    "shades": _SHADES,
    "layout": _GRID**2,
    "edges": 2 * _GRID**2,
}


def measure(frames: np.ndarray) -> np.ndarray:
    """Rows [n, width] in the order of GROUPS, from uint8 [n, 64, 64, 3]."""
    red, green, blue = (frames[..., channel].astype(np.uint16) >> 3 for channel in range(3))
    counts = _cell_counts(_palette()[red << 10 | green << 5 | blue], _COLOURS)
    colours = [_root_shares(counts[:, *cells]) for cells in _REGIONS.values()]
    # Shades of dark differ as much as shades of bright.
    light = np.log(np.maximum(frames.astype(np.float32) @ _LUMA, 16) / 16) / np.float32(np.log(16))
    shades = _root_shares(_cell_counts((light * (_SHADES - 0.01)).astype(np.uint8), _SHADES))
    edges = [4 * _cell_means(np.abs(light - np.roll(light, 1, axis))) for axis in (1, 2)]
    return np.hstack([*colours, shades, _cell_means(light), *edges])


@cache
def _palette() -> np.ndarray:
    """The class of each colour of five bits a channel."""
    colours = (np.indices((32, 32, 32)).reshape(3, 1, -1).T * 8 + 4).astype(np.uint8)
    hue, saturation, value = np.array(Image.fromarray(colours).convert("HSV"))[:, 0].T
    hues = np.digitize(hue, [11, 26, 46, 75, 120, 153, 180, 235]) % _HUES
    coloured = 4 + 4 * hues + 2 * (saturation > 130) + (value > 170)
    grey = (saturation < 50) | (value < 40)
    return np.where(grey, np.digitize(value, [48, 100, 190]), coloured).astype(np.uint8)


def _cell_counts(classes: np.ndarray, bins: int) -> np.ndarray:
    """How often each class occurs in each cell: [n, grid, grid, bins]."""
    count, side, _ = classes.shape
    band = np.arange(side) * _GRID // side
    cells = np.arange(count)[:, None, None] * _GRID**2 + band[:, None] * _GRID + band
    counts = np.bincount((cells * bins + classes).ravel(), minlength=count * _GRID**2 * bins)
    return counts.reshape(count, _GRID, _GRID, bins)


def _root_shares(counts: np.ndarray) -> np.ndarray:
    """The root makes small patches count."""
    totals = counts.sum(axis=(1, 2))
    shares: np.ndarray = np.sqrt(totals / totals.sum(axis=1, keepdims=True))
    return shares


def _cell_means(values: np.ndarray) -> np.ndarray:
    count, side, _ = values.shape
    blocks = values.reshape(count, _GRID, side // _GRID, _GRID, side // _GRID)
    means: np.ndarray = blocks.mean(axis=2).mean(axis=3).reshape(count, -1)
    return means
