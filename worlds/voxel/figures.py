"""The boxes that creatures and dropped items are drawn with, as one table of quads."""

from typing import NamedTuple

import numpy as np

from worlds.voxel.art.atlas import TEXTURE_IDS
from worlds.voxel.blocks import SOLID, TEXTURE_NAMES
from worlds.voxel.entities import Species
from worlds.voxel.items import ITEM_NAMES, ITEMS
from worlds.voxel.shapes import CUBE_SIDES, SOUTH, Box, box_quads


class Part(NamedTuple):
    """Sixteenths from the middle of the feet, with z ahead."""

    box: Box
    texture: str
    front: str = ""
    swing: int = 0  # which way a leg goes as the figure walks


def _legs(texture: str, apart: float, long: float, high: float, thick: float = 2) -> list[Part]:
    spots = [(x, z) for x in (-apart, apart) for z in sorted({-long, long})]
    return [
        Part(
            (x - thick, 0, z - thick, x + thick, high, z + thick),
            texture,
            "",
            1 if (x > 0) == (z > 0) else -1,
        )
        for x, z in spots
    ]


_CREATURES = {
    Species.CHICKEN: [
        Part((-3, 4, -4, 3, 10, 4), "chicken_skin"),
        Part((-4, 5, -3, 4, 9, 2), "chicken_skin"),
        Part((-2, 8, 3, 2, 14, 6), "chicken_skin", "chicken_face"),
        Part((-2, 10, 6, 2, 11.5, 8), "beak"),
        Part((-1, 8, 6, 1, 10, 7), "wattle"),
        Part((-0.5, 14, 3.5, 0.5, 15.5, 5.5), "wattle"),
        *_legs("beak", 1.5, 0, 4, 0.5),
    ],
    Species.COW: [
        Part((-6, 11, -9, 6, 21, 8), "cow_patches"),
        Part((-4, 15, 8, 4, 23, 14), "cow_skin", "cow_face"),
        *(Part((x, 21, 10, x + 1, 25, 11), "horn") for x in (-5, 4)),
        *_legs("cow_skin", 4, 6, 11),
    ],
    Species.PIG: [
        Part((-5, 5, -8, 5, 13, 7), "pig_skin"),
        Part((-4, 7, 5, 4, 15, 13), "pig_skin", "pig_face"),
        Part((-2, 8, 13, 2, 11, 14), "pig_skin", "snout"),
        *_legs("pig_skin", 3, 5, 5),
    ],
    Species.SHEEP: [
        Part((-6, 8, -8, 6, 18, 8), "sheep_skin"),
        Part((-3.5, 14, 6, 3.5, 21, 13), "sheep_skin", "sheep_face"),
        *_legs("horn", 3, 5, 8, 1.5),
    ],
    Species.VILLAGER: [
        Part((-4, 5, -3, 4, 22, 3), "robe"),
        Part((-6, 14, 0, 6, 18, 6), "sleeves"),
        Part((-4, 22, -4, 4, 31, 4), "villager_skin", "villager_face"),
        Part((-4.3, 29, -4.3, 4.3, 31.5, 4.3), "sleeves"),
        Part((-4.3, 24.5, -4.3, 4.3, 29, -1), "sleeves"),
        Part((-1, 21.5, 4, 1, 25.5, 6), "villager_skin"),
        *_legs("sleeves", 2, 0, 5, 1.8),
    ],
}


def flat_picture(item: str) -> str | None:
    """The texture of an item that is shown flat, and not as a cube."""
    block = ITEMS[item].block
    return None if block is not None and SOLID[block] else item


def _dropped(item: str) -> list[Part]:
    if picture := flat_picture(item):
        return [Part((-3.5, 1, 0, 3.5, 8, 0), picture)]
    return [Part((-2, 1, -2, 2, 5, 2), TEXTURE_NAMES[ITEMS[item].block or 0][2])]


_FIGURES = [
    *(_CREATURES.get(Species(n), []) for n in range(Species.ITEM)),
    *map(_dropped, ITEM_NAMES),
]
_PARTS = [part for figure in _FIGURES for part in figure]

# A creature's figure is its species, and an item's is `Species.ITEM` plus its place in ITEM_NAMES.
FIRST_QUAD = CUBE_SIDES * np.cumsum([0, *map(len, _FIGURES)])
FIGURE_QUADS = np.concatenate([box_quads(part.box) for part in _PARTS])
FIGURE_TEXTURE = np.array(
    [
        TEXTURE_IDS[part.front if side == SOUTH and part.front else part.texture]
        for part in _PARTS
        for side in range(CUBE_SIDES)
    ]
)
# How far ahead a point swings at most, for each block that it lies below the hip; and the hip.
FIGURE_SWING = np.repeat(
    [(0.5 * part.swing, part.box[4] / 16) for part in _PARTS], CUBE_SIDES, axis=0
)
