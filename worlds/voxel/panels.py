"""Paints the open screen. The cursor and the highlight are painted mid-frame, and then moved."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from worlds.tasks import VIDEO_SIZE
from worlds.voxel.art.brushes import Colour, darker
from worlds.voxel.hud import Size
from worlds.voxel.icons import FONT, draw_stack
from worlds.voxel.inventory import SLOTS, Inventory
from worlds.voxel.items import Stack
from worlds.voxel.looks import INTERFACES, Look
from worlds.voxel.overlays import blank, overlay
from worlds.voxel.screens import BOOK_PANEL, CELL, MAIN_PANEL, Page, Screen

_MID_X, _MID_Y = VIDEO_SIZE[0] // 2, VIDEO_SIZE[1] // 2
_ARROW = ((408, 122), (428, 122), (428, 115), (439, 126), (428, 137), (428, 130), (408, 130))
_ARROW_STAGES = 8
_FLAME = ((384, 115), (391, 127), (389, 135), (379, 135), (377, 127), (381, 124))
_POINTER = ((0, 0), (0, 14), (4, 11), (7, 17), (9, 16), (7, 10), (11, 10))
_LACKING: Colour = (176, 98, 98)


class Contents(NamedTuple):
    """All that a screen's picture depends on."""

    title: str
    spots: tuple[tuple[int, int], ...]
    stacks: tuple[Stack, ...]  # the inventory's come first
    book: tuple[Page, ...]
    side: int
    arrow: int
    fire: bool

    @classmethod
    def of(cls, screen: Screen) -> "Contents":
        slots, (progress, fire) = screen.slots, screen.gauges()
        spots = tuple([slot[:2] for slot in slots])
        stacks = (*screen.inventory.slots, *(slot.stack for slot in slots[SLOTS:]))
        arrow = int(progress * _ARROW_STAGES)
        return cls(screen.title, spots, stacks, screen.book, screen.side, arrow, fire)


@lru_cache(maxsize=32)
def panel(contents: Contents, size: Size, look: Look) -> np.ndarray:
    picture, pack = _frame(contents.title, contents.spots, look).copy(), look.texture_pack
    draw, colour = ImageDraw.Draw(picture), INTERFACES[look.interface].panel
    for (left, top), stack in zip(contents.spots, contents.stacks, strict=True):
        draw_stack(picture, stack, left, top, pack)
    stock = Inventory(contents.stacks).counts()
    for left, top, recipe in contents.book:
        ready = recipe.layout(contents.side, stock)
        _draw_well(draw, left, top, darker(colour, 0.85) if ready else _LACKING)
        draw_stack(picture, Stack(recipe.result.item, 1), left, top, pack)
    if contents.arrow:
        reached = _ARROW[0][0] + 4 * contents.arrow
        draw.polygon([(min(x, reached), y) for x, y in _ARROW], "white")
    if contents.fire:
        draw.polygon(_FLAME, (255, 196, 48), (226, 84, 20))
    return overlay(picture, size)


@cache
def highlight(size: Size) -> np.ndarray:
    picture = blank()
    box = (_MID_X + 1, _MID_Y + 1, _MID_X + CELL - 2, _MID_Y + CELL - 2)
    ImageDraw.Draw(picture).rectangle(box, (255, 255, 255, 110))
    return overlay(picture, size)


@lru_cache(maxsize=64)
def cursor(carried: Stack, size: Size, look: Look) -> np.ndarray:
    picture = blank()
    draw_stack(picture, carried, _MID_X - CELL // 2, _MID_Y - CELL // 2, look.texture_pack)
    ImageDraw.Draw(picture).polygon(
        [(_MID_X + x, _MID_Y + y) for x, y in _POINTER], "white", "black"
    )
    return overlay(picture, size)


@cache
def _frame(title: str, spots: tuple[tuple[int, int], ...], look: Look) -> Image.Image:
    picture, interface = blank(), INTERFACES[look.interface]
    draw = ImageDraw.Draw(picture)
    for box, heading in ((BOOK_PANEL, "Recipes"), (MAIN_PANEL, title)):
        draw.rounded_rectangle(box, 5, interface.panel, (20, 20, 20), 2)
        draw.text((box[0] + 10, box[1] + 9), heading, interface.ink, FONT)
    for left, top in spots:
        _draw_well(draw, left, top, darker(interface.panel))
    draw.polygon(_ARROW, darker(interface.panel))
    return picture


def _draw_well(draw: ImageDraw.ImageDraw, left: int, top: int, colour: Colour) -> None:
    draw.rectangle((left, top, left + CELL - 2, top + CELL - 2), colour, darker(colour, 0.5))
