"""Draws what the player sees: the chunks in view from near to far, then the sky, then water."""

import math
from typing import NamedTuple

import numpy as np

from worlds.voxel.blocks import Block
from worlds.voxel.body import EYE, Body
from worlds.voxel.compiling import inline, kernel
from worlds.voxel.grid import CHUNK, CHUNKS, Grid, cell_at
from worlds.voxel.mesh import (
    CAPACITY,
    EDGE_U,
    EDGE_V,
    NORMAL,
    ORIGIN,
    RING,
    Meshes,
    build_chunk,
)
from worlds.voxel.raster import Canvas, Paint, Vector, added, dot, draw_quad, mixed
from worlds.voxel.textures import CRACK_STAGES, FIRST_CRACK

# MineRL's field: 70 degrees high on a 16:9 frame. Any other frame size squeezes the same field.
TAN_HALF_HEIGHT = math.tan(math.radians(35))
TAN_HALF_WIDTH = TAN_HALF_HEIGHT * 16 / 9
VIEW_DISTANCE = 48.0
_FACE_RADIUS = 0.87  # of a block, from its middle

HORIZON, ZENITH, CLOUD, DEEP_WATER = 0xFFDCC0, 0xF5A06E, 0xFFFCFA, 0x8C4620  # packed: 0xBBGGRR
_CLOUD_HEIGHT, _CLOUD_WIDTH = 90.0, 16.0
_CLOUDS = np.random.default_rng(3).random((4, 16, 16))
_CLOUDS = (_CLOUDS[0].repeat(2, 0).repeat(2, 1) + np.block([[*_CLOUDS[:2]], [*_CLOUDS[2:]]])) > 1.35

_AROUND = np.array(sorted(np.ndindex(7, 7), key=lambda at: math.dist(at, (3, 3)))) - 3


class Crack(NamedTuple):
    """The block that is being broken."""

    block: Vector = (0.0, 0.0, 0.0)
    progress: float = 0.0  # none is drawn at 0


class View(NamedTuple):
    eye: Vector
    right: Vector  # these three turn an offset from the eye into `raster`'s view space
    down: Vector
    ahead: Vector
    haze: int
    clear_until: float  # blocks
    hidden_from: float


@inline
def _view(blocks: np.ndarray, body: Body, width: int, height: int) -> View:
    yaw, pitch = math.radians(body.yaw), math.radians(body.pitch)
    sin, cos, dip, level = math.sin(yaw), math.cos(yaw), math.sin(pitch), math.cos(pitch)
    across, up = width / 2 / TAN_HALF_WIDTH, height / 2 / TAN_HALF_HEIGHT
    eye = (body.x, body.y + EYE, body.z)
    right = (-cos * across, 0.0, -sin * across)
    down = (sin * dip * up, -level * up, -cos * dip * up)
    ahead = (-sin * level, -dip, cos * level)
    if blocks[cell_at(eye[0], eye[1], eye[2])] == Block.WATER.value:
        return View(eye, right, down, ahead, DEEP_WATER, -10.0, 16.0)
    return View(eye, right, down, ahead, HORIZON, 0.62 * VIEW_DISTANCE, VIEW_DISTANCE)


@inline
def _seen(view: View, offset: Vector) -> Vector:
    return dot(view.right, offset), dot(view.down, offset), dot(view.ahead, offset)


@inline
def _row(table: np.ndarray, side: int) -> Vector:
    return float(table[side, 0]), float(table[side, 1]), float(table[side, 2])


@inline
def _in_frame(canvas: Canvas, point: Vector, radius: float) -> bool:
    """Whether a ball in view space may show."""
    height, width = canvas.pixels.shape
    spare_x = radius * math.sqrt(1 + 1 / TAN_HALF_WIDTH**2)
    spare_y = radius * math.sqrt(1 + 1 / TAN_HALF_HEIGHT**2)
    within_sides = abs(point[0]) < (point[2] + spare_x) * width / 2
    return within_sides and abs(point[1]) < (point[2] + spare_y) * height / 2


@kernel
def _draw_faces(
    canvas: Canvas, view: View, faces: np.ndarray, corner: Vector, crack: Crack, translucent: bool
) -> None:
    """Draw faces whose positions count from `corner`."""
    to_corner = added(corner, view.eye, -1.0)
    for index in range(len(faces)):
        face = faces[index]
        side = face["side"]
        place = (float(face["x"]), float(face["y"]), float(face["z"]))
        to_block = added(to_corner, place, 1.0)
        to_origin = added(to_block, _row(ORIGIN, side), 1.0)
        if dot(to_origin, _row(NORMAL, side)) > 0 and not translucent:
            continue
        to_middle = added(to_block, (0.5, 0.5, 0.5), 1.0)
        if not _in_frame(canvas, _seen(view, to_middle), _FACE_RADIUS):
            continue
        distance = math.sqrt(to_middle[0] ** 2 + to_middle[2] ** 2)
        if distance >= view.hidden_from:
            continue
        fog = max(distance - view.clear_until, 0.0) / (view.hidden_from - view.clear_until)
        light, texture = face["light"], face["texture"] + 0  # widened, as a crack's id is
        corners = (float(light[0]), float(light[1]), float(light[2]), float(light[3]))
        p = _seen(view, to_origin)
        u, v = _seen(view, _row(EDGE_U, side)), _seen(view, _row(EDGE_V, side))
        cracked = crack.progress > 0 and added(corner, place, 1.0) == crack.block
        for _ in range(1 + cracked):
            draw_quad(canvas, p, u, v, Paint(texture, corners, fog, view.haze, translucent))
            # Shrunk towards the eye, the quad covers the same pixels and wins the depth test.
            p, u, v = added(p, p, -0.002), added(u, u, -0.002), added(v, v, -0.002)
            texture = FIRST_CRACK + int(crack.progress * CRACK_STAGES)


@inline
def _draw_sky(canvas: Canvas, view: View) -> None:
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
def _chunk_in_view(view: View, west: int, north: int) -> bool:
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
def _fresh_slot(grid: Grid, meshes: Meshes, chunk_x: int, chunk_z: int) -> int:
    slot = chunk_x % RING * RING + chunk_z % RING
    x, z = chunk_x % CHUNKS, chunk_z % CHUNKS
    version = (grid.revisions[x, z] * CHUNKS + x) * CHUNKS + z
    if meshes.version[slot] != version:
        counts = build_chunk(grid, x * CHUNK, z * CHUNK, meshes.faces[slot])
        meshes.opaque_count[slot], meshes.water_count[slot] = counts
        meshes.version[slot] = version
    return slot


@kernel
def draw_scene(canvas: Canvas, grid: Grid, meshes: Meshes, body: Body, crack: Crack) -> None:
    height, width = canvas.pixels.shape
    view = _view(grid.blocks, body, width, height)
    canvas.nearness.fill(0)
    for water in (False, True):
        for index in range(len(_AROUND)):
            chunk_x = math.floor(body.x / CHUNK) + _AROUND[index, 0]
            chunk_z = math.floor(body.z / CHUNK) + _AROUND[index, 1]
            if _chunk_in_view(view, chunk_x * CHUNK, chunk_z * CHUNK):
                slot = _fresh_slot(grid, meshes, chunk_x, chunk_z)
                first = CAPACITY - meshes.water_count[slot] if water else 0
                last = CAPACITY if water else meshes.opaque_count[slot]
                corner = (float(chunk_x * CHUNK), 0.0, float(chunk_z * CHUNK))
                _draw_faces(canvas, view, meshes.faces[slot][first:last], corner, crack, water)
        if not water:
            _draw_sky(canvas, view)
