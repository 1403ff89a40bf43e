"""Fills one textured, lit quad into a frame of packed pixels, with a depth test.

View space has x to the right, y down and z ahead, scaled so that a point lands x/z and y/z pixels
from the frame's middle. For the ray r = (x, y, 1) through a pixel, a quad P + uU + vV has
u = r.(V x P) / r.(U x V) and v = r.(P x U) / r.(U x V). Both tops and the bottom are linear in the
pixel, so each row's span follows from four inequalities, and nothing needs clipping at the eye.
"""

import math
from typing import NamedTuple

import numpy as np

from worlds.voxel.art.atlas import MIP_LEVELS
from worlds.voxel.art.brushes import TEXELS
from worlds.voxel.compiling import inline

Vector = tuple[float, float, float]
_NEAR = 0.02
_OVERLAP = 1e-4  # of a quad's side; closes the seams that rounding would open between neighbours
WATER_COVER = 176  # out of 256


class Canvas(NamedTuple):
    pixels: np.ndarray  # uint32 [height, width], little-endian RGB and one unused byte
    nearness: np.ndarray  # float32 [height, width], 1 / z; 0 where nothing is drawn
    atlas: np.ndarray  # see `art.atlas.atlas`


class Paint(NamedTuple):
    texture: int
    light: tuple[float, float, float, float]  # 0..255 at the corners, as in `mesh.FACE`
    fog: float  # share of the colour that is haze
    haze: int  # packed colour
    translucent: bool


@inline
def scaled(colour: int, share: int) -> int:
    """A packed colour times share / 256; red and blue ride in one multiplication."""
    return ((colour & 0xFF00FF) * share >> 8 & 0xFF00FF) | ((colour & 0xFF00) * share >> 8 & 0xFF00)


@inline
def mixed(under: int, over: int, share: int) -> int:
    return scaled(under, 256 - share) + scaled(over, share)


@inline
def added(a: Vector, b: Vector, times: float) -> Vector:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


@inline
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def _cross(a: Vector, b: Vector, times: float) -> Vector:
    x, y, z = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
    return times * x, times * y, times * z


@inline
def _narrowed(edge: Vector, y: float, left: float, right: float) -> tuple[float, float]:
    """The part of a row's span where edge . (x, y, 1) >= 0."""
    rest = edge[1] * y + edge[2]
    if edge[0] > 0:
        return max(left, -rest / edge[0]), right
    if edge[0] < 0:
        return left, min(right, -rest / edge[0])
    return left, right if rest >= 0 else left - 1


@inline
def _extent(p: Vector, u: Vector, v: Vector) -> tuple[float, float, float, float]:
    """Left, right, top and bottom of the quad on screen; unbounded if it passes the eye."""
    q, r, s = added(p, u, 1.0), added(p, v, 1.0), added(added(p, u, 1.0), v, 1.0)
    if min(p[2], q[2], r[2], s[2]) < _NEAR:
        return -1e6, 1e6, -1e6, 1e6
    a, b, c, d = 1 / p[2], 1 / q[2], 1 / r[2], 1 / s[2]
    x0, x1, x2, x3 = p[0] * a, q[0] * b, r[0] * c, s[0] * d
    y0, y1, y2, y3 = p[1] * a, q[1] * b, r[1] * c, s[1] * d
    return min(x0, x1, x2, x3), max(x0, x1, x2, x3), min(y0, y1, y2, y3), max(y0, y1, y2, y3)


@inline
def _mip_level(width: float, height: float) -> int:
    """The finest level whose texels are about a pixel or more; finer ones would shimmer."""
    level, area = 0, width * height
    while level < MIP_LEVELS - 1 and area < 0.9 * TEXELS * TEXELS:
        level, area = level + 1, area * 4
    return level


@inline
def draw_quad(canvas: Canvas, p: Vector, u: Vector, v: Vector, paint: Paint) -> None:
    pixels, nearness, atlas = canvas
    height, width = pixels.shape
    mid_x, mid_y = (width - 1) / 2, (height - 1) / 2
    left, right, top, bottom = _extent(p, u, v)
    first_row, last_row = (
        max(math.ceil(top + mid_y), 0),
        min(math.floor(bottom + mid_y), height - 1),
    )
    if first_row > last_row or math.ceil(left + mid_x) > right + mid_x:
        return
    volume = dot(p, _cross(u, v, 1.0))
    if abs(volume) < 1e-9:
        return

    # Dotted with a pixel's ray, these give 1 / z, u / z and v / z.
    near, along_u, along_v = (
        _cross(u, v, 1 / volume),
        _cross(v, p, 1 / volume),
        _cross(p, u, 1 / volume),
    )
    u_low, v_low = added(along_u, near, _OVERLAP), added(along_v, near, _OVERLAP)
    u_high, v_high = added(near, along_u, _OVERLAP - 1), added(near, along_v, _OVERLAP - 1)

    texels = (paint.texture * MIP_LEVELS + _mip_level(right - left, bottom - top)) * TEXELS * TEXELS
    clear = 1 - paint.fog
    haze = scaled(paint.haze, int(256 * paint.fog))
    l00, l10, l01, l11 = paint.light
    lit, lit_u, lit_v = clear * l00, clear * (l10 - l00), clear * (l01 - l00)
    lit_uv = clear * (l11 - l10 - l01 + l00)

    for row in range(first_row, last_row + 1):
        y = row - mid_y
        start, stop = _narrowed(u_low, y, -mid_x, mid_x)
        start, stop = _narrowed(u_high, y, start, stop)
        start, stop = _narrowed(v_low, y, start, stop)
        start, stop = _narrowed(v_high, y, start, stop)
        if start > stop:
            continue
        near_0 = near[1] * y + near[2] - near[0] * mid_x
        u_0 = along_u[1] * y + along_u[2] - along_u[0] * mid_x
        v_0 = along_v[1] * y + along_v[2] - along_v[0] * mid_x
        # Unsigned indices spare numba's test for negative ones, in the loop that matters most.
        line = np.uint64(row)
        for signed in range(math.ceil(start + mid_x), math.floor(stop + mid_x) + 1):
            column = np.uint64(signed)
            closeness = near_0 + near[0] * signed
            if closeness <= nearness[line, column]:
                continue
            depth = 1 / closeness
            s, t = (u_0 + along_u[0] * signed) * depth, (v_0 + along_v[0] * signed) * depth
            spot = (int(t * (TEXELS - 0.01)) * TEXELS + int(s * (TEXELS - 0.01))) & 0xFF
            texel = atlas[np.uint64(texels + spot)]
            if texel >> 24 == 0:
                continue
            colour = scaled(texel, int(lit + lit_u * s + (lit_v + lit_uv * s) * t)) + haze
            if paint.translucent:
                colour = mixed(pixels[line, column], colour, WATER_COVER)
            pixels[line, column], nearness[line, column] = colour, closeness
