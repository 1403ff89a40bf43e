"""All textures in one array for the rasteriser, in each texture pack."""

from collections.abc import Callable
from functools import cache

import numpy as np

from worlds.voxel.art import building, nature, skins, sprites
from worlds.voxel.art.brushes import TEXELS, Images

MIP_LEVELS = 5
_CLASSIC = nature.paint() | building.paint() | sprites.paint() | skins.paint()
TEXTURE_IDS = {name: index for index, name in enumerate(_CLASSIC)}
FIRST_CRACK = TEXTURE_IDS["crack_0"]
FIRST_FLOW = TEXTURE_IDS["flow_0"]


def _pastel(colours: np.ndarray) -> np.ndarray:
    return 0.3 * colours + 0.45 * colours.mean(axis=(0, 1)) + 62


def _stark(colours: np.ndarray) -> np.ndarray:
    return 2.4 * colours - 1.2 * colours.mean(axis=(0, 1)) - 0.3 * colours.mean()


def _autumn(colours: np.ndarray) -> np.ndarray:
    greenness = np.maximum(colours[..., 1:2] - colours[..., ::2].max(axis=-1, keepdims=True), 0)
    return colours * (1.04, 0.98, 0.88) + greenness * (1.5, -0.6, -0.3)


# Each recolours RGB [16, 16, 3].
TEXTURE_PACKS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "classic": np.asarray,
    "pastel": _pastel,
    "stark": _stark,
    "autumn": _autumn,
}


@cache
def images(pack: str) -> Images:
    return {
        name: np.dstack([TEXTURE_PACKS[pack](image[..., :3]), image[..., 3]]).clip(0, 255)
        for name, image in _CLASSIC.items()
    }


@cache
def atlas(pack: str) -> np.ndarray:
    """Packed little-endian RGBA, flat over [texture, mip level, row, column]."""
    textures = np.array(list(images(pack).values()))
    levels = np.stack([_blurred(textures, 2**level) for level in range(MIP_LEVELS)], axis=1)
    return levels.astype(np.uint8).view("<u4").ravel()


def _blurred(textures: np.ndarray, cell: int) -> np.ndarray:
    """Each averaged over squares of `cell` texels, at its full size, so that all index alike."""
    cells = textures.reshape(-1, TEXELS // cell, cell, TEXELS // cell, cell, 4)
    opacity = cells[..., 3:] / 255
    cover = opacity.mean(axis=(2, 4))
    colour = (cells[..., :3] * opacity).mean(axis=(2, 4)) / np.maximum(cover, 1e-6)
    small = np.concatenate([colour, 255 * (cover > 0.3)], axis=-1)
    return small.repeat(cell, axis=1).repeat(cell, axis=2)
