"""Pictures painted at video size and laid over frames of any size."""

import math

import numpy as np
from PIL import Image

from worlds.tasks import VIDEO_SIZE
from worlds.voxel.compiling import brief_kernel
from worlds.voxel.raster import mixed, scaled

# An overlay is an array of only the pixels that a picture covers. The colour is packed RGBA.
_SPOT = np.dtype([("row", np.int16), ("column", np.int16), ("colour", "<u4")])


def blank() -> Image.Image:
    return Image.new("RGBA", VIDEO_SIZE)


def overlay(picture: Image.Image, size: tuple[int, int]) -> np.ndarray:
    if (painted := picture.getbbox()) is None:
        return np.zeros(0, _SPOT)
    # Shrinking is the dear part, so only what is painted is shrunk.
    scales = np.tile(np.divide(size, VIDEO_SIZE), 2)
    left, top, right, bottom = painted * scales
    left, top, right, bottom = box = int(left), int(top), math.ceil(right), math.ceil(bottom)
    source = np.minimum(box / scales, np.tile(VIDEO_SIZE, 2))
    corner = np.tile(source[:2].astype(int), 2)
    part = picture.crop((*corner[:2], *np.ceil(source[2:])))
    part = part.resize((right - left, bottom - top), Image.Resampling.BOX, tuple(source - corner))
    packed = np.asarray(part).view("<u4")[..., 0]
    rows, columns = np.nonzero(packed >> 24)
    spots = np.empty(len(rows), _SPOT)
    spots["row"], spots["column"], spots["colour"] = (
        rows + top,
        columns + left,
        packed[rows, columns],
    )
    return spots


@brief_kernel
def lay_over(
    pixels: np.ndarray, spots: np.ndarray, brightness: float, across: int, down: int
) -> None:
    height, width = pixels.shape
    for spot in spots:
        row, column, colour = spot["row"] + down, spot["column"] + across, spot["colour"]
        if 0 <= row < height and 0 <= column < width:
            lit = scaled(colour, int(256 * brightness))
            pixels[row, column] = mixed(pixels[row, column], lit, (colour >> 24) + 1)


@brief_kernel
def darken(pixels: np.ndarray) -> None:
    for spot in range(len(pixels)):
        pixels[spot] = scaled(pixels[spot], 110)


@brief_kernel
def unpack(pixels: np.ndarray, frame: np.ndarray) -> None:
    """Flat packed pixels into the flat RGB `frame`."""
    for spot in range(len(pixels)):
        for channel in range(3):
            frame[3 * spot + channel] = pixels[spot] >> 8 * channel
