"""Pictures of items, for the hotbar and the hand."""

from functools import cache

import numpy as np
from PIL import Image

from worlds.voxel.blocks import KINDS, Block, Shape
from worlds.voxel.textures import IMAGES, TEXELS


@cache
def icon(item: int, size: int) -> Image.Image:
    kind = KINDS[Block(item)]
    if kind.shape == Shape.PLANT:
        return _picture(kind.side, 1.0).resize((size, size), Image.Resampling.NEAREST)
    # A cube from above one corner: each face's start and its edges along u and v, in twentieths.
    faces = (
        (kind.top or kind.side, 1.0, (10, 0), (9, 4.5), (-9, 4.5)),
        (kind.side, 0.8, (1, 4.5), (9, 4.5), (0, 11)),
        (kind.side, 0.6, (10, 9), (9, -4.5), (0, 11)),
    )
    cube = Image.new("RGBA", (size, size))
    for texture, shade, start, u, v in faces:
        to_pixel = np.vstack([np.transpose([u, v, start]) * size / 20, (0, 0, 1)])
        to_texel = (TEXELS * np.linalg.inv(to_pixel))[:2].ravel().tolist()
        face = _picture(texture, shade).transform(cube.size, Image.Transform.AFFINE, to_texel)
        cube.alpha_composite(face)
    return cube


def _picture(texture: str, shade: float) -> Image.Image:
    return Image.fromarray((IMAGES[texture] * (shade, shade, shade, 1)).astype(np.uint8))
