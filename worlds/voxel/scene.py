"""Draws what the player sees: blocks from near to far, then creatures, the sky and water."""

import math
from typing import Any, NamedTuple

import numpy as np

from worlds.voxel.art.atlas import FIRST_CRACK, FIRST_FLOW
from worlds.voxel.art.nature import CRACK_STAGES, FLOW_FRAMES
from worlds.voxel.body import Body
from worlds.voxel.compiling import inline, kernel
from worlds.voxel.entities import Entity, Species
from worlds.voxel.figures import FIGURE_QUADS, FIGURE_SWING, FIGURE_TEXTURE, FIRST_QUAD
from worlds.voxel.grid import CHUNK, CHUNKS, Grid, cell_at, wrapped
from worlds.voxel.mesh import BRIGHTNESS, CAPACITY, CLUSTERS, RING, Meshes, build_chunk
from worlds.voxel.raster import Canvas, Paint, Vector, added, dot, draw_quad
from worlds.voxel.shapes import CUBE_SIDES, QUADS, SIDE_SHADE
from worlds.voxel.view import (
    VIEW_DISTANCE,
    View,
    chunk_in_view,
    draw_sky,
    fog_at,
    hidden,
    in_frame,
    patch_of,
    seen,
    view_from,
)

_FACE_RADIUS = 0.87  # of a block, from its middle

_HURT = 0x2020E0  # packed: 0xBBGGRR
_FIGURE_SHADE = np.sqrt(SIDE_SHADE)
_AROUND = np.array(sorted(np.ndindex(7, 7), key=lambda at: math.dist(at, (3, 3)))) - 3
_UP = (0.0, 1.0, 0.0)
_DEPTHS = int(VIEW_DISTANCE)
# A cluster in the queue of its whole blocks of depth, and the patch that it may cover.
_QUEUED = np.dtype(
    [
        *((name, np.int32) for name in ("next", "chunk", "slot", "first", "last")),
        *((name, np.int32) for name in ("left", "right", "top", "bottom")),
        ("depth", np.float32),
    ]
)


class Crack(NamedTuple):
    """The block that is being broken."""

    block: Vector = (0.0, 0.0, 0.0)
    progress: float = 0.0  # none is drawn at 0


@inline
def _vector(quads: np.ndarray, quad: int | np.uint64, which: int) -> Vector:
    return quads[quad, which, 0], quads[quad, which, 1], quads[quad, which, 2]


@kernel
def _draw_faces(
    canvas: Canvas, view: View, faces: np.ndarray, corner: Vector, crack: Crack, flow_frame: Any
) -> None:
    """Draw faces whose positions count from `corner`. Opaque ones have no `flow_frame`, but -1."""
    to_corner, translucent = added(corner, view.eye, -1.0), flow_frame >= 0
    for index in range(len(faces)):
        face = faces[index]
        quad = np.uint64(face["quad"])
        place = (float(face["x"]), float(face["y"]), float(face["z"]))
        to_block = added(to_corner, place, 1.0)
        to_origin = added(to_block, _vector(QUADS, quad, 0), 1.0)
        if dot(to_origin, _vector(QUADS, quad, 3)) > 0 and not translucent:
            continue
        to_middle = added(to_block, (0.5, 0.5, 0.5), 1.0)
        if not in_frame(canvas, seen(view, to_middle), _FACE_RADIUS):
            continue
        fog = fog_at(view, to_middle)
        if fog >= 1:
            continue
        light, texture = face["light"], face["texture"] + 0  # widened, as a crack's id is
        texture += flow_frame if texture == FIRST_FLOW else 0
        corners = (float(light[0]), float(light[1]), float(light[2]), float(light[3]))
        p = seen(view, to_origin)
        u, v = seen(view, _vector(QUADS, quad, 1)), seen(view, _vector(QUADS, quad, 2))
        cracked = crack.progress > 0 and added(corner, place, 1.0) == crack.block
        for _ in range(1 + cracked):
            draw_quad(canvas, p, u, v, Paint(texture, corners, fog, view.haze, translucent))
            # Shrunk towards the eye, the quad covers the same pixels and wins the depth test.
            p, u, v = added(p, p, -0.002), added(u, u, -0.002), added(v, v, -0.002)
            texture = FIRST_CRACK + int(crack.progress * CRACK_STAGES)


@inline
def _posed(vector: Vector, lean: float, sin: float, cos: float) -> Vector:
    """A figure's own vector, leaning ahead with its height, and turned to the way it faces."""
    ahead = vector[2] + lean * vector[1]
    return cos * vector[0] - sin * ahead, vector[1], sin * vector[0] + cos * ahead


@inline
def _draw_entity(canvas: Canvas, view: View, light: np.ndarray, entity: Entity) -> None:
    x, y, z = entity["x"], entity["y"], entity["z"]
    to_feet = (wrapped(x - view.eye[0]), y - view.eye[1], wrapped(z - view.eye[2]))
    fog, patch = (
        fog_at(view, to_feet),
        patch_of(canvas, view, added(to_feet, _UP, 1.0), (1.0, 1.0, 1.0)),
    )
    if fog >= 1 or hidden(canvas, patch.left, patch.right, patch.top, patch.bottom, patch.depth):
        return
    figure, yaw = entity["species"], entity["yaw"]
    if figure == Species.ITEM.value:
        figure, yaw = figure + entity["item"], entity["timer"] * 0.06
    sin, cos = math.sin(yaw), math.cos(yaw)
    gait = math.sin(5 * entity["stride"]) if entity["speed"] else 0.0
    fog, haze = (0.45, _HURT) if entity["hurt"] else (fog, view.haze)
    for quad in range(FIRST_QUAD[figure], FIRST_QUAD[figure + 1]):
        lean, hip = gait * FIGURE_SWING[quad, 0], FIGURE_SWING[quad, 1]
        corner = added(_vector(FIGURE_QUADS, quad, 0), (0.0, 0.0, hip), -lean)
        to_origin = added(to_feet, _posed(corner, lean, sin, cos), 1.0)
        if not lean and dot(to_origin, _posed(_vector(FIGURE_QUADS, quad, 3), 0.0, sin, cos)) > 0:
            continue
        u = seen(view, _posed(_vector(FIGURE_QUADS, quad, 1), lean, sin, cos))
        v = seen(view, _posed(_vector(FIGURE_QUADS, quad, 2), lean, sin, cos))
        lit = 255 * BRIGHTNESS[light[cell_at(x, y + 0.2, z)]] * _FIGURE_SHADE[quad % CUBE_SIDES]
        paint = Paint(FIGURE_TEXTURE[quad], (lit, lit, lit, lit), fog, haze, False)
        draw_quad(canvas, seen(view, to_origin), u, v, paint)


@inline
def _fresh_slot(grid: Grid, meshes: Meshes, chunk_x: int, chunk_z: int) -> int:
    slot = chunk_x % RING * RING + chunk_z % RING
    x, z = chunk_x % CHUNKS, chunk_z % CHUNKS
    version = (grid.revisions[x, z] * CHUNKS + x) * CHUNKS + z
    if meshes.version[slot] != version:
        counts = build_chunk(grid, x * CHUNK, z * CHUNK, meshes.faces[slot], meshes.clusters[slot])
        meshes.cluster_count[slot], meshes.water_count[slot] = counts
        meshes.version[slot] = version
    return slot


@inline
def _corner(view: View, chunk: int) -> Vector:
    """Of one of the chunks around the eye."""
    x = (math.floor(view.eye[0] / CHUNK) + _AROUND[chunk, 0]) * CHUNK
    return float(x), 0.0, float((math.floor(view.eye[2] / CHUNK) + _AROUND[chunk, 1]) * CHUNK)


@inline
def _queue_clusters(
    canvas: Canvas, view: View, meshes: Meshes, slots: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The clusters in view, as a list for each depth: the first of each list, and the entries."""
    heads, queue, count = np.full(_DEPTHS, -1), np.empty(len(_AROUND) * CLUSTERS, _QUEUED), 0
    for chunk in range(len(_AROUND)):
        slot, to_corner = slots[chunk], added(_corner(view, chunk), view.eye, -1.0)
        for index in range(meshes.cluster_count[slot] if slot >= 0 else 0):
            cluster = meshes.clusters[slot, index]
            box = cluster["box"]
            half = (
                box[1, 0] / 2 - box[0, 0] / 2,
                box[1, 1] / 2 - box[0, 1] / 2,
                box[1, 2] / 2 - box[0, 2] / 2,
            )
            middle = (box[0, 0] + half[0], box[0, 1] + half[1], box[0, 2] + half[2])
            patch = patch_of(canvas, view, added(to_corner, middle, 1.0), half)
            if patch.left < patch.right and patch.top < patch.bottom:
                entry, depth = queue[count], min(int(patch.depth), _DEPTHS - 1)
                entry["left"], entry["right"], entry["top"], entry["bottom"], entry["depth"] = patch
                entry["first"], entry["last"] = cluster["first"], cluster["last"]
                entry["chunk"], entry["slot"], entry["next"] = chunk, slot, heads[depth]
                heads[depth], count = count, count + 1
    return heads, queue


@kernel
def draw_scene(
    canvas: Canvas,
    grid: Grid,
    meshes: Meshes,
    entities: np.ndarray,
    body: Body,
    crack: Crack,
    step: int,
) -> None:
    height, width = canvas.pixels.shape
    view = view_from(grid.blocks, body, width, height)
    canvas.nearness.fill(0)
    slots = np.full(len(_AROUND), -1)
    for chunk in range(len(_AROUND)):
        west, _, north = _corner(view, chunk)
        if chunk_in_view(view, int(west), int(north)):
            slots[chunk] = _fresh_slot(grid, meshes, int(west) // CHUNK, int(north) // CHUNK)

    heads, queue = _queue_clusters(canvas, view, meshes, slots)
    for index in heads:
        while index >= 0:
            at = queue[index]
            if not hidden(canvas, at["left"], at["right"], at["top"], at["bottom"], at["depth"]):
                faces = meshes.faces[at["slot"]][at["first"] : at["last"]]
                _draw_faces(canvas, view, faces, _corner(view, at["chunk"]), crack, np.int64(-1))
            index = np.int64(at["next"])
    for entity in entities:
        if entity["species"] != Species.NONE.value:
            _draw_entity(canvas, view, grid.light, entity)
    draw_sky(canvas, view)
    for chunk in range(len(_AROUND)):
        if slots[chunk] >= 0:
            water = meshes.faces[slots[chunk]][CAPACITY - meshes.water_count[slots[chunk]] :]
            _draw_faces(canvas, view, water, _corner(view, chunk), crack, step // 2 % FLOW_FRAMES)
