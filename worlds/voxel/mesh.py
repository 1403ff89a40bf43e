"""Turns a chunk into the list of its exposed faces, each with the light at its four corners."""

from typing import Any, NamedTuple

import numpy as np

from worlds.voxel.blocks import DEPTH, FULL_DEPTH, SHAPE, SOLID, TEXTURES, Shape
from worlds.voxel.compiling import inline, kernel
from worlds.voxel.grid import CHUNK, DAYLIGHT, HEIGHT, Grid, cell
from worlds.voxel.shapes import (
    ALWAYS,
    BLOCK_QUADS,
    EAST,
    JOINS_ON,
    QUAD_JOIN,
    QUAD_SIDE,
    SIDE_NORMAL,
    SIDE_SHADE,
    SIDE_U,
    SIDE_V,
    TOP,
)

# Deep caves are dark, but never so dark that a rater cannot follow the play.
BRIGHTNESS = 0.4 + 0.6 * (np.arange(DAYLIGHT + 1) / DAYLIGHT) ** 3
CORNER_SHADE = np.array([0.0, 0.6, 0.7, 0.82, 1.0])  # by the open cells among the four at a corner

FACE = np.dtype(
    [
        *((name, np.uint8) for name in ("x", "y", "z", "texture")),  # x, z within the chunk
        ("quad", np.uint16),
        ("light", np.uint8, (4,)),  # at (u, v) = (0, 0), (1, 0), (0, 1), (1, 1)
    ]
)
RING = 8  # chunks kept along each axis: more than are ever in view
CAPACITY = 12_288  # faces in a chunk; natural ones have under 3,000


# The opaque faces of a small part of a chunk, with the box around them: culled and sorted as one.
CLUSTER = np.dtype([("first", np.int16), ("last", np.int16), ("box", np.uint8, (2, 3))])
_CLUSTER_SIDE, _CLUSTER_HEIGHT = 4, 8
_ACROSS, _UP = CHUNK // _CLUSTER_SIDE, HEIGHT // _CLUSTER_HEIGHT
CLUSTERS = _ACROSS * _ACROSS * _UP


class Meshes(NamedTuple):
    """The chunks around the player. Water is kept at the far end of a slot, to be drawn last."""

    faces: np.ndarray  # FACE [RING * RING, CAPACITY]
    clusters: np.ndarray  # CLUSTER [RING * RING, CLUSTERS]
    cluster_count: np.ndarray  # [RING * RING]
    water_count: np.ndarray  # [RING * RING]
    version: np.ndarray  # [RING * RING], names the chunk in the slot and its revision


def empty_meshes() -> Meshes:
    slots = RING * RING
    faces, clusters = np.empty((slots, CAPACITY), FACE), np.empty((slots, CLUSTERS), CLUSTER)
    return Meshes(faces, clusters, np.zeros(slots, int), np.zeros(slots, int), np.full(slots, -1))


@inline
def _corner_light(
    blocks: np.ndarray, light: np.ndarray, x: int, y: int, z: int, side: int, corner: int
) -> float:
    """Mean brightness of the open cells that touch a corner; (x, y, z) is the cell in front."""
    along_u, along_v = 2 * (corner & 1) - 1, (corner & 2) - 1
    total, open_cells = 0.0, 0
    for neighbour in range(4):
        u, v = along_u * (neighbour & 1), along_v * (neighbour >> 1)
        at = cell(
            x + u * SIDE_U[side, 0] + v * SIDE_V[side, 0],
            y + u * SIDE_U[side, 1] + v * SIDE_V[side, 1],
            z + u * SIDE_U[side, 2] + v * SIDE_V[side, 2],
        )
        # With both edges closed, the diagonal cell is behind a wall and its light must not leak.
        if not SOLID[blocks[at]] and (neighbour < 3 or open_cells > 1):
            total += BRIGHTNESS[light[at]]
            open_cells += 1
    # Corners are shaded less in the dark, where a narrow tunnel is all corners.
    bright = total / open_cells
    return float(bright * (1 - bright * (1 - CORNER_SHADE[open_cells])))


@inline
def _beside(x: int, y: int, z: int, side: int) -> tuple[int, int, int]:
    return x + SIDE_NORMAL[side, 0], y + SIDE_NORMAL[side, 1], z + SIDE_NORMAL[side, 2]


@inline
def _shows(blocks: np.ndarray, x: int, y: int, z: int, block: int, quad: int) -> bool:
    shape, side = SHAPE[block], QUAD_SIDE[quad]
    if shape == Shape.FRAME.value:
        join = QUAD_JOIN[quad]
        return bool(join == ALWAYS or JOINS_ON[blocks[cell(*_beside(x, y, z, join))]])
    front = blocks[cell(*_beside(x, y, z, side))]
    if shape != Shape.LIQUID.value:
        return not SOLID[front]
    if side == TOP:
        return bool(DEPTH[block] < FULL_DEPTH or not (SOLID[front] or DEPTH[front]))
    return bool(not SOLID[front] and DEPTH[front] < DEPTH[block])


@inline
def _buried(blocks: np.ndarray, x: int, y: int, z: int) -> bool:
    """The quick test that passes over most of a chunk."""
    at = cell(x, y, z)
    along_x = SOLID[blocks[cell(x - 1, y, z)]] & SOLID[blocks[cell(x + 1, y, z)]]
    along_z = SOLID[blocks[cell(x, y, z - 1)]] & SOLID[blocks[cell(x, y, z + 1)]]
    return bool(along_x & along_z & SOLID[blocks[at + 1]] & SOLID[blocks[at - (y > 0)]])


@inline
def _add_faces(
    grid: Grid, x: int, y: int, z: int, faces: np.ndarray, opaque: int, water: int
) -> tuple[int, int]:
    """Add one block's faces after the opaque and water ones so far, and give the new counts."""
    blocks, light = grid.blocks, grid.light
    block = blocks[cell(x, y, z)]
    liquid = SHAPE[block] == Shape.LIQUID.value
    for quad in range(BLOCK_QUADS[block, 0], BLOCK_QUADS[block, 1]):
        if not _shows(blocks, x, y, z, block, quad) or opaque + water == CAPACITY:
            continue
        face, side = faces[CAPACITY - 1 - water if liquid else opaque], QUAD_SIDE[quad]
        water, opaque = water + liquid, opaque + (not liquid)
        face["x"], face["y"], face["z"] = x % CHUNK, y, z % CHUNK
        face["quad"], face["texture"] = quad, TEXTURES[block, min(side, EAST)]
        fx, fy, fz = _beside(x, y, z, side)
        for corner in range(4):
            if SOLID[block]:
                lit = _corner_light(blocks, light, fx, fy, fz, side, corner)
            else:
                lit = BRIGHTNESS[light[cell(x, y, z)]]
            face["light"][corner] = int(255 * lit * SIDE_SHADE[side])
    return opaque, water


@inline
def _enclose(cluster: Any, faces: np.ndarray, first: int, last: int) -> None:
    cluster["first"], cluster["last"] = first, last
    box = cluster["box"]
    for index in range(first, last):
        place = (faces[index]["x"], faces[index]["y"], faces[index]["z"])
        for axis in range(3):
            box[0, axis] = place[axis] if index == first else min(box[0, axis], place[axis])
            box[1, axis] = max(0 if index == first else box[1, axis], place[axis] + 1)


@kernel
def build_chunk(
    grid: Grid, west: int, north: int, faces: np.ndarray, clusters: np.ndarray
) -> tuple[int, int]:
    """Fill both tables for the chunk with this corner. Gives the clusters and the water faces."""
    blocks = grid.blocks
    opaque, water, count = 0, 0, 0
    for part in range(CLUSTERS):
        first, floor = opaque, part % _UP * _CLUSTER_HEIGHT
        for column in range(_CLUSTER_SIDE * _CLUSTER_SIDE):
            x = west + part // _UP // _ACROSS * _CLUSTER_SIDE + column // _CLUSTER_SIDE
            z = north + part // _UP % _ACROSS * _CLUSTER_SIDE + column % _CLUSTER_SIDE
            for y in range(floor + _CLUSTER_HEIGHT - 1, floor - 1, -1):
                if SHAPE[blocks[cell(x, y, z)]] != Shape.EMPTY.value and not _buried(
                    blocks, x, y, z
                ):
                    opaque, water = _add_faces(grid, x, y, z, faces, opaque, water)
        if opaque > first:
            _enclose(clusters[count], faces, first, opaque)
            count += 1
    return count, water
