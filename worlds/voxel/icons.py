"""Pictures of items, for the hotbar, the hand and the screens."""

from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from worlds.voxel.art.atlas import images
from worlds.voxel.art.brushes import TEXELS
from worlds.voxel.blocks import TEXTURE_NAMES
from worlds.voxel.figures import flat_picture
from worlds.voxel.items import ITEMS, Stack

FONT = ImageFont.load_default(11)


@cache
def icon(item: str, size: int, pack: str) -> Image.Image:
    if picture := flat_picture(item):
        return _picture(picture, 1.0, pack).resize((size, size), Image.Resampling.NEAREST)
    top, _, side = TEXTURE_NAMES[ITEMS[item].block or 0]
    # A cube from above one corner: each face's start and its edges along u and v, in twentieths.
    faces = (
        (top, 1.0, (10, 0), (9, 4.5), (-9, 4.5)),
        (side, 0.8, (1, 4.5), (9, 4.5), (0, 11)),
        (side, 0.6, (10, 9), (9, -4.5), (0, 11)),
    )
    cube = Image.new("RGBA", (size, size))
    for texture, shade, start, u, v in faces:
        to_pixel = np.vstack([np.transpose([u, v, start]) * size / 20, (0, 0, 1)])
        to_texel = (TEXELS * np.linalg.inv(to_pixel))[:2].ravel().tolist()
        face = _picture(texture, shade, pack).transform(cube.size, Image.Transform.AFFINE, to_texel)
        cube.alpha_composite(face)
    return cube


def draw_stack(picture: Image.Image, stack: Stack, left: int, top: int, pack: str) -> None:
    """In the slot whose corner is (left, top)."""
    if stack.amount:
        picture.alpha_composite(_tile(stack, pack), (left, top))


@lru_cache(maxsize=1024)
def _tile(stack: Stack, pack: str) -> Image.Image:
    tile = Image.new("RGBA", (26, 26))
    tile.alpha_composite(icon(stack.item, 20, pack), (3, 3))
    if stack.amount > 1:
        draw, amount = ImageDraw.Draw(tile), str(stack.amount)
        draw.text((24, 25), amount, "white", FONT, "rd", stroke_width=1, stroke_fill="black")
    return tile


def _picture(texture: str, shade: float, pack: str) -> Image.Image:
    return Image.fromarray((images(pack)[texture] * (shade, shade, shade, 1)).astype(np.uint8))
