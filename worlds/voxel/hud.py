"""The hand, the crosshair, the hotbar, hearts and breath, painted once for each state."""

import math
from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw

from worlds.tasks import VIDEO_SIZE
from worlds.voxel.figures import flat_picture
from worlds.voxel.hands import SWING_STEPS
from worlds.voxel.icons import draw_stack, icon
from worlds.voxel.inventory import HOTBAR
from worlds.voxel.items import ITEMS, Stack
from worlds.voxel.looks import INTERFACES, Look
from worlds.voxel.overlays import blank, overlay
from worlds.voxel.screens import CELL

Size = tuple[int, int]
_MID_X, _MID_Y = VIDEO_SIZE[0] // 2, VIDEO_SIZE[1] // 2
_HEART = ((0, 2), (2, 0), (4, 2), (6, 0), (8, 2), (8, 4), (4, 8), (0, 4))
_HALF_HEART = ((0, 2), (2, 0), (4, 2), (4, 8), (0, 4))
_ARM = (  # the knuckles, the lit side and the shaded side
    ((214, 164, 128), ((492, 280), (528, 262), (556, 276), (520, 296))),
    ((196, 144, 110), ((492, 280), (520, 296), (566, 420), (520, 420))),
    ((168, 120, 92), ((520, 296), (556, 276), (632, 420), (566, 420))),
)


@lru_cache(maxsize=128)
def hand(item: str, swing: int, size: Size, look: Look) -> np.ndarray:
    """The bare arm or the held item, `swing` steps before the end of a swing."""
    picture = blank()
    if not INTERFACES[look.interface].hand:
        return overlay(picture, size)
    reach = math.sin(math.pi * swing / SWING_STEPS)
    across, down = -round(50 * reach), -round(18 * reach)
    if item and ITEMS[item].tool:
        tool = icon(item, 176, look.texture_pack).rotate(62 + 45 * reach, expand=True)
        picture.alpha_composite(tool, (545 + across - tool.width // 2, 290 - tool.height // 2))
    elif item:
        side, top = (128, 232) if flat_picture(item) else (150, 246)
        picture.alpha_composite(icon(item, side, look.texture_pack), (470 + across, top + down))
    else:
        for colour, corners in _ARM:
            ImageDraw.Draw(picture).polygon([(x + across, y + down) for x, y in corners], colour)
    return overlay(picture, size)


@lru_cache(maxsize=128)
def status(
    hotbar: tuple[Stack, ...], selected: int, health: int, bubbles: int, size: Size, look: Look
) -> np.ndarray:
    picture, (across, down) = blank(), INTERFACES[look.interface].bar_shift
    left, top = _MID_X - HOTBAR * CELL // 2 + across, VIDEO_SIZE[1] - CELL - 3 + down
    for slot, stack in enumerate(hotbar):
        picture.paste(_slot(stack, look.texture_pack), (left + slot * CELL, top))
    x = left + selected * CELL
    frame = (x - 1, top - 1, x + CELL, top + CELL)
    ImageDraw.Draw(picture).rectangle(frame, None, (240, 240, 240, 255), 3)
    picture.paste(_vitals(health, bubbles), (left, top - 13))
    return np.concatenate([overlay(picture, size), _crosshair(size, look)])


@lru_cache(maxsize=1024)
def _slot(stack: Stack, pack: str) -> Image.Image:
    picture, edges = Image.new("RGBA", (CELL, CELL)), (0, 0, CELL - 1, CELL - 1)
    ImageDraw.Draw(picture).rectangle(edges, (20, 20, 20, 130), (128, 128, 128, 235), 2)
    draw_stack(picture, stack, 0, 0, pack)
    return picture


@cache
def _vitals(health: int, bubbles: int) -> Image.Image:
    picture = Image.new("RGBA", (HOTBAR * CELL, 9))
    draw = ImageDraw.Draw(picture)
    for heart in range(10):
        draw.polygon([(10 * heart + x, y) for x, y in _HEART], (40, 24, 24), "black")
        if (halves := health - 2 * heart) > 0:
            shape = _HEART if halves > 1 else _HALF_HEART
            draw.polygon([(10 * heart + x, y) for x, y in shape], (226, 32, 32), (70, 0, 0))
    for bubble in range(bubbles):
        draw.circle((HOTBAR * CELL - 5 - 10 * bubble, 4), 4, (190, 226, 255), (20, 70, 170))
    return picture


@lru_cache(maxsize=8)
def _crosshair(size: Size, look: Look) -> np.ndarray:
    picture, length = blank(), INTERFACES[look.interface].crosshair
    for across, down in ((length, 1), (1, length)) if length else ():
        arm = (_MID_X - across, _MID_Y - down, _MID_X + across - 1, _MID_Y + down - 1)
        ImageDraw.Draw(picture).rectangle(arm, (255, 255, 255, 200))
    return overlay(picture, size)
