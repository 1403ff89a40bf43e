"""The quads that each block is drawn with, as tables that the kernels index.

A quad is the corner where its texture starts, and its edges along the texture's rows (u) and down
its columns (v). The first six are a cube's sides, and the next two a plant's crossed leaves.
"""

import numpy as np

from worlds.voxel.blocks import DEPTH, FULL_DEPTH, SHAPE, SOLID, Block, Shape

TOP, BOTTOM, EAST, WEST, SOUTH, NORTH, CUBE_SIDES = range(7)
ALWAYS = -1
_SIDES = np.array(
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
SIDE_U, SIDE_V, SIDE_NORMAL = (_SIDES[:, part].copy() for part in (1, 2, 3))
SIDE_SHADE = np.array([1.0, 0.55, 0.68, 0.68, 0.84, 0.84, 0.92, 0.92])

Box = tuple[float, float, float, float, float, float]  # least x, y, z, then greatest; sixteenths


def box_quads(box: Box) -> np.ndarray:
    """Its six sides [6, (corner, u, v, normal), 3], in blocks."""
    low, high = np.reshape(box, (2, 3)) / 16
    quads = _SIDES[:CUBE_SIDES].astype(float)
    quads[:, :3] *= high - low
    quads[:, 0] += low
    return quads


def _turned(box: Box) -> Box:
    """With x and z exchanged."""
    return box[2], box[1], box[0], box[5], box[4], box[3]


def _arms(half_width: float, low: float, high: float) -> list[tuple[Box, int]]:
    """From the middle to each side, shown only where the neighbour there joins on."""
    east: Box = (8, low, 8 - half_width, 16, high, 8 + half_width)
    west: Box = (0, low, 8 - half_width, 8, high, 8 + half_width)
    return [(east, EAST), (west, WEST), (_turned(east), SOUTH), (_turned(west), NORTH)]


_GATE_POSTS: list[Box] = [(0, 4, 7, 2, 16, 9), (14, 4, 7, 16, 16, 9)]
_SHUT: list[Box] = [*_GATE_POSTS, (2, 6, 7, 14, 9, 9), (2, 12, 7, 14, 15, 9), (6, 9, 7, 10, 12, 9)]
_OPEN: list[Box] = [
    *_GATE_POSTS,
    *((x, y, 9, x + 2, y + 3, 16) for x in (0, 14) for y in (6, 12)),
    *((x, 9, 14, x + 2, 12, 16) for x in (0, 14)),
]
_BOXES: dict[Block, list[tuple[Box, int]]] = {
    Block.OAK_FENCE: [((6, 0, 6, 10, 16, 10), ALWAYS), *_arms(1, 6, 9), *_arms(1, 12, 15)],
    Block.GLASS_PANE: [((7.5, 0, 7.5, 8.5, 16, 8.5), ALWAYS), *_arms(0.3, 0, 16)],
    Block.GATE_X: [(box, ALWAYS) for box in _SHUT],
    Block.GATE_Z: [(_turned(box), ALWAYS) for box in _SHUT],
    Block.OPEN_GATE_X: [(box, ALWAYS) for box in _OPEN],
    Block.OPEN_GATE_Z: [(_turned(box), ALWAYS) for box in _OPEN],
    **{
        block: [((0, 0, 0, 16, 2 * int(DEPTH[block]), 16), ALWAYS)]
        for block in Block
        if 0 < DEPTH[block] < FULL_DEPTH
    },
}


def _tables() -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    quads, sides, joins = list(_SIDES.astype(float)), list(range(8)), [ALWAYS] * 8
    spans = np.array(
        [(CUBE_SIDES, 8) if shape == Shape.PLANT else (0, CUBE_SIDES) for shape in SHAPE]
    )
    for block, boxes in _BOXES.items():
        spans[block] = len(quads), len(quads) + CUBE_SIDES * len(boxes)
        for box, join in boxes:
            quads += list(box_quads(box))
            sides += range(CUBE_SIDES)
            joins += [join] * CUBE_SIDES
    return np.array(quads), np.array(sides), np.array(joins), spans


# Each quad's vectors, which of the eight sides it is, and the side on which it needs a neighbour;
# then each block's first quad and the one after its last.
QUADS, QUAD_SIDE, QUAD_JOIN, BLOCK_QUADS = _tables()
JOINS_ON = SOLID | (SHAPE == Shape.FRAME)
