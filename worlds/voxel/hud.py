"""The hand, the crosshair, the hotbar, hearts and breath, painted once for each state."""

import math
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from worlds.tasks import VIDEO_SIZE
from worlds.voxel.hands import SLOTS, SWING_STEPS, Stack
from worlds.voxel.icons import icon
from worlds.voxel.overlays import Overlay, overlay

_SLOT = 26  # pixels on the 640x360 frame
_MID_X, _MID_Y = VIDEO_SIZE[0] // 2, VIDEO_SIZE[1] // 2
_LEFT, _TOP = _MID_X - SLOTS * _SLOT // 2, VIDEO_SIZE[1] - _SLOT - 3
_FONT = ImageFont.load_default(11)

_HEART = ((0, 2), (2, 0), (4, 2), (6, 0), (8, 2), (8, 4), (4, 8), (0, 4))
_HALF_HEART = ((0, 2), (2, 0), (4, 2), (4, 8), (0, 4))
_ARM = (  # the knuckles, the lit side and the shaded side
    ((214, 164, 128), ((492, 280), (528, 262), (556, 276), (520, 296))),
    ((196, 144, 110), ((492, 280), (520, 296), (566, 420), (520, 420))),
    ((168, 120, 92), ((520, 296), (556, 276), (632, 420), (566, 420))),
)


@lru_cache(maxsize=256)
def hand(item: int, swing: int, size: tuple[int, int]) -> Overlay:
    """The bare arm or the held item, `swing` steps before the end of a swing."""
    picture = Image.new("RGBA", VIDEO_SIZE)
    reach = math.sin(math.pi * swing / SWING_STEPS)
    across, down = -round(50 * reach), -round(18 * reach)
    if item:
        picture.alpha_composite(icon(item, 150), (462 + across, 246 + down))
    else:
        for colour, corners in _ARM:
            ImageDraw.Draw(picture).polygon([(x + across, y + down) for x, y in corners], colour)
    return overlay(picture, size)


@lru_cache(maxsize=256)
def status(
    hotbar: tuple[Stack, ...], selected: int, health: int, bubbles: int, size: tuple[int, int]
) -> Overlay:
    picture = Image.new("RGBA", VIDEO_SIZE)
    draw = ImageDraw.Draw(picture)
    for across, down in ((6, 1), (1, 6)):
        arm = (_MID_X - across, _MID_Y - down, _MID_X + across - 1, _MID_Y + down - 1)
        draw.rectangle(arm, (255, 255, 255, 200))

    for slot, stack in enumerate(hotbar):
        left = _LEFT + slot * _SLOT
        box = (left, _TOP, left + _SLOT - 1, _TOP + _SLOT - 1)
        draw.rectangle(box, (20, 20, 20, 130), (128, 128, 128, 235), 2)
        draw_stack(picture, stack, left + 3, _TOP + 3)
    left = _LEFT + selected * _SLOT
    draw.rectangle((left - 1, _TOP - 1, left + _SLOT, _TOP + _SLOT), None, (240, 240, 240, 255), 3)

    for heart in range(10):
        left, top = _LEFT + 10 * heart, _TOP - 13
        draw.polygon([(left + x, top + y) for x, y in _HEART], (40, 24, 24), "black")
        if (halves := health - 2 * heart) > 0:
            shape = _HEART if halves > 1 else _HALF_HEART
            draw.polygon([(left + x, top + y) for x, y in shape], (226, 32, 32), (70, 0, 0))
    for bubble in range(bubbles):
        middle = (_LEFT + SLOTS * _SLOT - 5 - 10 * bubble, _TOP - 9)
        draw.circle(middle, 4, (190, 226, 255), (20, 70, 170))
    return overlay(picture, size)


def draw_stack(picture: Image.Image, stack: Stack, left: int, top: int) -> None:
    if stack.amount:
        picture.alpha_composite(icon(stack.item, 20), (left, top))
    if stack.amount > 1:
        corner, amount = (left + 21, top + 22), str(stack.amount)
        draw = ImageDraw.Draw(picture)
        draw.text(corner, amount, "white", _FONT, "rd", stroke_width=1, stroke_fill="black")
