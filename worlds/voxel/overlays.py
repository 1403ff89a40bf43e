"""Pictures painted at video size and laid over frames of any size."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from worlds.voxel.compiling import kernel
from worlds.voxel.raster import mixed, scaled


class Overlay(NamedTuple):
    """Only the pixels that a picture covers."""

    spots: np.ndarray  # flat indices into the frame
    colours: np.ndarray  # packed RGBA


def overlay(picture: Image.Image, size: tuple[int, int]) -> Overlay:
    packed = np.asarray(picture.resize(size, Image.Resampling.BOX)).view("<u4").ravel()
    spots = np.flatnonzero(packed >> 24)
    return Overlay(spots, packed[spots])


@kernel
def lay_over(pixels: np.ndarray, picture: Overlay, brightness: float) -> None:
    for index in range(len(picture.spots)):
        spot, colour = picture.spots[index], picture.colours[index]
        pixels[spot] = mixed(
            pixels[spot], scaled(colour, int(256 * brightness)), (colour >> 24) + 1
        )


@kernel
def unpack(pixels: np.ndarray, frame: np.ndarray) -> None:
    """Flat packed pixels into the flat RGB `frame`."""
    for spot in range(len(pixels)):
        for channel in range(3):
            frame[3 * spot + channel] = pixels[spot] >> 8 * channel
