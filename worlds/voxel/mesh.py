"""Turns a chunk into the list of its exposed faces, each with the light at its four corners."""

from typing import NamedTuple

import numpy as np

from worlds.voxel.blocks import BOTTOM_TEXTURE, SHAPE, SIDE_TEXTURE, SOLID, TOP_TEXTURE, Shape
from worlds.voxel.compiling import inline, kernel
from worlds.voxel.grid import CHUNK, DAYLIGHT, HEIGHT, Grid, cell

# A side is a quad in its block: the corner where its texture starts, the edges along the texture's
# rows (u) and down its columns (v), and the way it faces. Plants use the last two, from both sides.
TOP, BOTTOM, CUBE_SIDES, SIDES = 0, 1, 6, 8
ORIGIN, EDGE_U, EDGE_V, NORMAL = (
    np.array(
        [
            ((0, 1, 0), (1, 0, 0), (0, 0, 1), (0, 1, 0)),
            ((0, 0, 0), (1, 0, 0), (0, 0, 1), (0, -1, 0)),
            ((1, 1, 1), (0, 0, -1), (0, -1, 0), (1, 0, 0)),
            ((0, 1, 0), (0, 0, 1), (0, -1, 0), (-1, 0, 0)),
            ((0, 1, 1), (1, 0, 0), (0, -1, 0), (0, 0, 1)),
            ((1, 1, 0), (-1, 0, 0), (0, -1, 0), (0, 0, -1)),
            ((0, 1, 0), (1, 0, 1), (0, -1, 0), (0, 0, 0)),
            ((1, 1, 0), (-1, 0, 1), (0, -1, 0), (0, 0, 0)),
        ]
    )
    .transpose(1, 0, 2)
    .copy()
)
SIDE_SHADE = np.array([1.0, 0.55, 0.68, 0.68, 0.84, 0.84, 0.92, 0.92])
# Deep caves are dark, but never so dark that a rater cannot follow the play.
BRIGHTNESS = 0.33 + 0.67 * (np.arange(DAYLIGHT + 1) / DAYLIGHT) ** 3
CORNER_SHADE = np.array([0.0, 0.6, 0.7, 0.82, 1.0])  # by the open cells among the four at a corner

FACE = np.dtype(
    [
        *((name, np.uint8) for name in ("x", "y", "z", "side", "texture")),  # x, z within the chunk
        ("light", np.uint8, (4,)),  # at (u, v) = (0, 0), (1, 0), (0, 1), (1, 1)
    ]
)
RING = 8  # chunks kept along each axis: more than are ever in view
CAPACITY = 12_288  # faces in a chunk; natural ones have under 3,000


class Meshes(NamedTuple):
    """The chunks around the player. Water is kept at the far end of a slot, to be drawn last."""

    faces: np.ndarray  # FACE [RING * RING, CAPACITY]
    opaque_count: np.ndarray  # [RING * RING]
    water_count: np.ndarray  # [RING * RING]
    version: np.ndarray  # [RING * RING], names the chunk in the slot and its revision


def empty_meshes() -> Meshes:
    slots = RING * RING
    faces = np.empty((slots, CAPACITY), FACE)
    return Meshes(faces, np.zeros(slots, int), np.zeros(slots, int), np.full(slots, -1))


@inline
def _corner_light(grid: Grid, x: int, y: int, z: int, side: int, corner: int) -> float:
    """Mean brightness of the open cells that touch a corner; (x, y, z) is the cell in front."""
    along_u, along_v = 2 * (corner & 1) - 1, (corner & 2) - 1
    total, open_cells = 0.0, 0
    for neighbour in range(4):
        u, v = along_u * (neighbour & 1), along_v * (neighbour >> 1)
        at = cell(
            x + u * EDGE_U[side, 0] + v * EDGE_V[side, 0],
            y + u * EDGE_U[side, 1] + v * EDGE_V[side, 1],
            z + u * EDGE_U[side, 2] + v * EDGE_V[side, 2],
        )
        # With both edges closed, the diagonal cell is behind a wall and its light must not leak.
        if not SOLID[grid.blocks[at]] and (neighbour < 3 or open_cells > 1):
            total += BRIGHTNESS[grid.light[at]]
            open_cells += 1
    return float(total / open_cells * CORNER_SHADE[open_cells])


@inline
def _texture(block: int, side: int) -> int:
    if side == TOP:
        return int(TOP_TEXTURE[block])
    return int(BOTTOM_TEXTURE[block] if side == BOTTOM else SIDE_TEXTURE[block])


@kernel
def build_chunk(grid: Grid, west: int, north: int, faces: np.ndarray) -> tuple[int, int]:
    """Fill `faces` for the chunk with this corner. Returns how many are opaque, and water."""
    blocks = grid.blocks
    opaque, water = 0, 0
    for column in range(CHUNK * CHUNK):
        x, z = west + column // CHUNK, north + column % CHUNK
        for y in range(HEIGHT - 2, -1, -1):
            block = blocks[cell(x, y, z)]
            shape = SHAPE[block]
            if shape == Shape.EMPTY.value:
                continue
            plant, liquid = shape == Shape.PLANT.value, shape == Shape.LIQUID.value
            for side in range(CUBE_SIDES if plant else 0, SIDES if plant else CUBE_SIDES):
                fx, fy, fz = x + NORMAL[side, 0], y + NORMAL[side, 1], z + NORMAL[side, 2]
                front = blocks[cell(fx, fy, fz)]
                if SOLID[front] or (liquid and front == block) or opaque + water == CAPACITY:
                    continue
                face = faces[CAPACITY - 1 - water if liquid else opaque]
                water, opaque = water + liquid, opaque + (not liquid)
                face["x"], face["y"], face["z"] = x - west, y, z - north
                face["side"], face["texture"] = side, _texture(block, side)
                for corner in range(4):
                    if plant or liquid:
                        light = BRIGHTNESS[grid.light[cell(fx, fy, fz)]]
                    else:
                        light = _corner_light(grid, fx, fy, fz, side, corner)
                    face["light"][corner] = int(255 * light * SIDE_SHADE[side])
    return opaque, water
