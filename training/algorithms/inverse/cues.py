"""What changes from each frame of a video to the next, measured so that it is easy to learn from.

A network that is given pixels spends minutes of play on finding out what motion is. So it is given
optical flow instead, split into the camera's turn and the parallax that only walking makes.
"""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise
from typing import Any

import cv2
import numpy as np

from training.algorithms.inverse.egomotion import Egomotion, egomotion
from worlds.tasks import VIDEO_SIZE
from worlds.voxel.body import EYE
from worlds.voxel.screens import CELL
from worlds.voxel.view import TAN_HALF_HEIGHT, TAN_HALF_WIDTH

WATCHED_SIZE = (128, 72)  # width, height
DRAWN_SIZE = (256, 144)  # of a replay that stands in for a video
GRID = (9, 16)  # rows and columns of the maps
SLOT = 5  # pixels that a hotbar slot is scaled to
_SLOT_WIDTHS = {"voxel": CELL, "minerl": 20}  # on a full-sized frame
_HOTBAR = (6, 9 * SLOT + 2)
_HAND, _HAND_GRID = np.s_[40:, 80:], (12, 8)
_AIM, _AIM_GRID = np.s_[28:44, 56:72], (4, 4)
_PACES = np.geomspace(0.04, 0.6, 32, dtype=np.float32)  # blocks a step
_LEAST_DIP = 0.15  # the sine below the horizon; nearer to it, the ground's flow is too small
_AT_ONCE = 256  # steps

# A row for each step, of the change from its frame to the next.
CUES = np.dtype(
    [
        # Flow across and down, the same without the turn, then texture, change, change that the
        # flow does not explain, colour, and the two speeds.
        ("maps", "<f2", (*GRID, 12)),
        ("camera", "<f2", 6),  # its turn and its heading
        ("paces", "<f2", len(_PACES)),  # how many cells speak for each
        ("close_ups", "<f2", 2 * (np.prod(_HAND_GRID) + np.prod(_AIM_GRID))),
        ("hotbar", "<f2", (2, *_HOTBAR)),  # its whiteness, and the change in that
        ("ends", "<f2", 2),  # whether this is the first step, and the last
    ]
)
MIRRORED_MAPS = (-1, 1, -1, *[1] * 9)  # the signs that a mirror gives
MIRRORED_CAMERA = (1, -1, -1, -1, 1, 1)

_BRIGHTENED = np.rint(255 * np.linspace(0, 1, 256) ** 0.6).astype(np.uint8)  # caves are dark
_PIXELS = np.dstack(np.meshgrid(*map(np.arange, WATCHED_SIZE))).astype(np.float32)
_FOCAL_LENGTH = WATCHED_SIZE[0] / 2 / TAN_HALF_WIDTH
_SPOTS = (
    np.dstack(
        np.meshgrid(
            ((np.arange(GRID[1]) + 0.5) / GRID[1] * 2 - 1) * TAN_HALF_WIDTH,
            ((np.arange(GRID[0]) + 0.5) / GRID[0] * 2 - 1) * TAN_HALF_HEIGHT,
        )
    )
    .reshape(-1, 2)
    .astype(np.float32)
)
_SCENERY = np.ones(GRID, np.float32)  # where neither the hotbar nor the hand is
_SCENERY[-1, 5:] = _SCENERY[-3:, 11:] = 0


def room_for_cues(steps: int) -> np.ndarray:
    """CUES [steps] in a nameless temporary file: an hour's take 350 MB."""
    with tempfile.TemporaryFile() as file:
        return np.memmap(file, CUES, "w+", shape=steps)


def measure_cues(frames: Iterable[np.ndarray], world: str, cues: np.ndarray) -> np.ndarray:
    """Fill and return CUES [steps], from as many uint8 frames [72, 128, 3]."""
    changes = _changes(frames, world)
    for start in range(0, len(cues), _AT_ONCE):
        part = zip(*islice(changes, _AT_ONCE), strict=True)
        cues[start : start + _AT_ONCE] = _cues(*map(np.stack, part))
    cues["ends"][0, 0] = cues["ends"][-1, 1] = 1
    return cues


def as_if_filmed(render: Callable[[tuple[int, int]], Iterable[np.ndarray]]) -> Iterator[np.ndarray]:
    """A replay as its video would show it, at a tenth of the cost of making one.

    A frame that is drawn small flickers where a shrunken one is smooth, which hides small moves.
    """
    return (shrink(frame, WATCHED_SIZE) for frame in render(DRAWN_SIZE))


def shrink(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def _changes(frames: Iterable[np.ndarray], world: str) -> Iterator[tuple[np.ndarray, ...]]:
    cv2.setNumThreads(1)  # frames this small are quicker with a video to each core
    tracker = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    tracker.setFinestScale(0)
    tracker.setPatchStride(6)
    tracker.setGradientDescentIterations(8)
    flow: Any = None
    for (grey, colour, hotbar), (after, _, hotbar_after) in pairwise(_looks(frames, world)):
        flow = tracker.calc(grey, after, flow)  # turns are smooth, so the last flow is a good start
        followed = cv2.remap(
            after, flow + _PIXELS, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        texture = cv2.absdiff(grey, cv2.blur(grey, (3, 3)))
        changed = cv2.absdiff(grey, after)
        amounts = cv2.merge([texture, changed, cv2.absdiff(grey, followed)]).astype(np.float32)
        lighter = after.astype(np.float32) - grey
        close_ups = [
            shrink(picture[region], size).ravel()
            for region, size in ((_HAND, _HAND_GRID), (_AIM, _AIM_GRID))
            for picture in (lighter, np.abs(lighter))
        ]
        maps = np.dstack([shrink(flow, GRID[::-1]), shrink(amounts, GRID[::-1]), colour])
        yield maps, np.concatenate(close_ups), np.stack([hotbar, hotbar_after - hotbar])


def _looks(frames: Iterable[np.ndarray], world: str) -> Iterator[tuple[np.ndarray, ...]]:
    """Each frame's grey picture, colours and hotbar. The last comes twice, as nothing follows."""
    zoom = _SLOT_WIDTHS[world] * WATCHED_SIZE[0] / VIDEO_SIZE[0] / SLOT
    left = (WATCHED_SIZE[0] - 1 - zoom * (_HOTBAR[1] - 1)) / 2
    to_frame = np.array([[zoom, 0, left], [0, 1, WATCHED_SIZE[1] - _HOTBAR[0]]])
    for frame in frames:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        hotbar = cv2.warpAffine(frame, to_frame, _HOTBAR[::-1], flags=flags).min(axis=2)
        grey = cv2.LUT(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), _BRIGHTENED)
        look = grey, shrink(frame, GRID[::-1]), hotbar.astype(np.float32)
        yield look
    yield look


def _cues(maps: np.ndarray, close_ups: np.ndarray, hotbar: np.ndarray) -> np.ndarray:
    flow, amounts, colour = np.split(maps.reshape(len(maps), len(_SPOTS), -1), [2, 5], axis=-1)
    texture, unexplained = amounts[..., 0] ** 2, amounts[..., 2] ** 2
    trust = _SCENERY.ravel() * texture / (texture + unexplained + 0.5) + 1e-4
    motion = egomotion(_SPOTS, flow / _FOCAL_LENGTH, trust)
    nearing, pace = _speeds(motion)
    # The inverse sine keeps a sneak's small flow and a fast turn's large one both legible.
    channels = [
        np.arcsinh(2 * flow) / 2,
        np.arcsinh(4 * motion.parallax[..., :2]),
        np.log1p(amounts) - 1,
        colour / 96 - 1,
        np.dstack([np.arcsinh(2 * nearing), np.tanh(3 * pace) * 3 * trust]),
    ]
    travel = np.tanh(4 * np.median(np.abs(nearing), axis=1, keepdims=True))
    offsets = (np.log(pace.clip(1e-3))[..., None] - np.log(_PACES)) / np.log(_PACES[1] / _PACES[0])
    cues = np.zeros(len(maps), CUES)
    cues["maps"] = np.concatenate(channels, axis=-1).reshape(len(maps), *GRID, -1)
    cues["camera"] = np.hstack([np.arcsinh(motion.turn), motion.heading * travel])
    cues["paces"] = np.log1p((trust[:, None] @ (1 - np.abs(offsets)).clip(0))[:, 0])
    cues["close_ups"] = np.arcsinh(close_ups / 8) / 2
    cues["hotbar"][:, 0], cues["hotbar"][:, 1] = hotbar[:, 0] / 64 - 1.5, hotbar[:, 1] / 32
    return cues


def _speeds(motion: Egomotion) -> tuple[np.ndarray, np.ndarray]:
    """For each cell, speed over distance in degrees, and the speed if it showed level ground.

    One camera cannot tell speed from nearness. But the eye's height is known, so the cells that
    do show the ground underfoot agree on blocks a step, which tells a sprint from a walk.
    """
    heading, rays = motion.heading[..., None], motion.rays
    nearing = -(motion.parallax @ heading)[..., 0] / (1.001 - (rays @ heading)[..., 0] ** 2)
    down = np.cross(motion.heading, np.array([1, 0, 0], "f4")) * np.sign(motion.heading[:, 2:])
    dip = (rays @ down[..., None])[..., 0]
    return nearing, np.where(dip > _LEAST_DIP, np.radians(nearing) * EYE / dip.clip(_LEAST_DIP), 0)
