"""The eye: what lies within its field, how haze veils that, and the sky behind it."""

import math
from typing import NamedTuple

import numpy as np

from worlds.voxel.blocks import DEPTH, FULL_DEPTH
from worlds.voxel.body import EYE, Body
from worlds.voxel.compiling import inline
from worlds.voxel.grid import CHUNK, cell_at
from worlds.voxel.raster import Canvas, Vector, added, dot, mixed

# MineRL's field: 70 degrees high on a 16:9 frame. Any other frame size squeezes the same field.
TAN_HALF_HEIGHT = math.tan(math.radians(35))
TAN_HALF_WIDTH = TAN_HALF_HEIGHT * 16 / 9
VIEW_DISTANCE = 48.0

HORIZON, ZENITH, CLOUD, DEEP_WATER = 0xFFDCC0, 0xF5A06E, 0xFFFCFA, 0x8C4620  # packed: 0xBBGGRR
_CLOUD_HEIGHT, _CLOUD_WIDTH = 90.0, 16.0
_CLOUDS = np.random.default_rng(3).random((4, 16, 16))
_CLOUDS = (_CLOUDS[0].repeat(2, 0).repeat(2, 1) + np.block([[*_CLOUDS[:2]], [*_CLOUDS[2:]]])) > 1.35


class View(NamedTuple):
    eye: Vector
    right: Vector  # these three turn an offset from the eye into `raster`'s view space
    down: Vector
    ahead: Vector
    haze: int
    clear_until: float  # blocks
    hidden_from: float


@inline
def view_from(blocks: np.ndarray, body: Body, width: int, height: int) -> View:
    yaw, pitch = math.radians(body.yaw), math.radians(body.pitch)
    sin, cos, dip, level = math.sin(yaw), math.cos(yaw), math.sin(pitch), math.cos(pitch)
    across, up = width / 2 / TAN_HALF_WIDTH, height / 2 / TAN_HALF_HEIGHT
    eye = (body.x, body.y + EYE, body.z)
    right = (-cos * across, 0.0, -sin * across)
    down = (sin * dip * up, -level * up, -cos * dip * up)
    ahead = (-sin * level, -dip, cos * level)
    if DEPTH[blocks[cell_at(eye[0], eye[1], eye[2])]] > eye[1] % 1 * FULL_DEPTH:
        return View(eye, right, down, ahead, DEEP_WATER, -10.0, 16.0)
    return View(eye, right, down, ahead, HORIZON, 0.62 * VIEW_DISTANCE, VIEW_DISTANCE)


@inline
def seen(view: View, offset: Vector) -> Vector:
    return dot(view.right, offset), dot(view.down, offset), dot(view.ahead, offset)


@inline
def in_frame(canvas: Canvas, point: Vector, radius: float) -> bool:
    """Whether a ball in view space may show."""
    height, width = canvas.pixels.shape
    spare_x = radius * math.sqrt(1 + 1 / TAN_HALF_WIDTH**2)
    spare_y = radius * math.sqrt(1 + 1 / TAN_HALF_HEIGHT**2)
    within_sides = abs(point[0]) < (point[2] + spare_x) * width / 2
    return within_sides and abs(point[1]) < (point[2] + spare_y) * height / 2


@inline
def draw_sky(canvas: Canvas, view: View) -> None:
    """Fill what nothing else covers. The eye never rolls, so a row of pixels shares one slope."""
    height, width = canvas.pixels.shape
    right = added((0.0, 0.0, 0.0), view.right, 1 / dot(view.right, view.right))
    for row in range(height):
        ray = added(view.ahead, view.down, (row - (height - 1) / 2) / dot(view.down, view.down))
        rise = ray[1] / math.sqrt(dot(ray, ray)) if view.haze == HORIZON else 0.0
        sky = mixed(view.haze, ZENITH, int(256 * min(max(1.9 * rise - 0.2, 0.0), 1.0)))
        cloud = mixed(sky, CLOUD, int(210 * min(max(5 * rise - 0.6, 0.0), 1.0)))
        reach = (_CLOUD_HEIGHT - view.eye[1]) / max(ray[1], 0.01)
        first = added(view.eye, added(ray, right, -(width - 1) / 2), reach)
        for column in range(width):
            if canvas.nearness[row, column] == 0:
                x, _, z = added(first, right, reach * column)
                covered = _CLOUDS[
                    math.floor(x / _CLOUD_WIDTH) & 31, math.floor(z / _CLOUD_WIDTH) & 31
                ]
                canvas.pixels[row, column] = cloud if covered else sky


@inline
def chunk_in_view(view: View, west: int, north: int) -> bool:
    x, z = west + CHUNK / 2 - view.eye[0], north + CHUNK / 2 - view.eye[2]
    radius = CHUNK * math.sqrt(0.5)
    if math.hypot(x, z) > view.hidden_from + radius:
        return False
    # On the map the view is a wedge, which widens as the eye tilts, until it takes in all sides.
    level = math.hypot(view.ahead[0], view.ahead[2])
    depth = level - abs(view.ahead[1]) * TAN_HALF_HEIGHT
    if depth <= 0:
        return True
    ahead = (x * view.ahead[0] + z * view.ahead[2]) / level
    aside = abs(x * view.ahead[2] - z * view.ahead[0]) / level
    return aside * depth - ahead * TAN_HALF_WIDTH < radius * math.hypot(depth, TAN_HALF_WIDTH)


@inline
def fog_at(view: View, offset: Vector) -> float:
    """The share of haze in what lies at this offset from the eye; from 1 on it is hidden."""
    distance = math.sqrt(offset[0] ** 2 + offset[2] ** 2)
    return max(distance - view.clear_until, 0.0) / (view.hidden_from - view.clear_until)


class Patch(NamedTuple):
    """The pixels that something may cover, and the least depth that it can have."""

    left: int
    right: int  # exclusive, as is the bottom
    top: int
    bottom: int
    depth: float


@inline
def _spread(axis: Vector, half: Vector) -> float:
    return abs(axis[0]) * half[0] + abs(axis[1]) * half[1] + abs(axis[2]) * half[2]


@inline
def _covered(middle: float, spread: float, near: float, far: float, pixels: int) -> tuple[int, int]:
    low, high = middle - spread, middle + spread
    low, high = low / (near if low < 0 else far), high / (near if high > 0 else far)
    return max(math.ceil(low + (pixels - 1) / 2), 0), min(
        math.floor(high + (pixels + 1) / 2), pixels
    )


@inline
def patch_of(canvas: Canvas, view: View, offset: Vector, half: Vector) -> Patch:
    """Of the box with its middle at this offset from the eye. It is empty if the box is unseen."""
    height, width = canvas.pixels.shape
    x, y, z = seen(view, offset)
    near, far = max(z - _spread(view.ahead, half), 1e-3), z + _spread(view.ahead, half)
    nearest = (max(abs(offset[0]) - half[0], 0.0), 0.0, max(abs(offset[2]) - half[2], 0.0))
    if far <= near or fog_at(view, nearest) >= 1:
        return Patch(0, 0, 0, 0, near)
    left, right = _covered(x, _spread(view.right, half), near, far, width)
    top, bottom = _covered(y, _spread(view.down, half), near, far, height)
    return Patch(left, right, top, bottom, near)


@inline
def hidden(canvas: Canvas, left: int, right: int, top: int, bottom: int, depth: float) -> bool:
    """Whether something nearer has been drawn on all of a patch."""
    closeness = np.float32(1 / depth)
    for row in range(np.uint64(top), np.uint64(max(bottom, 0))):
        open_pixels = 0
        for column in range(np.uint64(left), np.uint64(max(right, 0))):
            open_pixels += canvas.nearness[row, column] < closeness
        if open_pixels:
            return False
    return True
