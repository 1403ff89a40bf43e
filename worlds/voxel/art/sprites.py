"""Flat pictures of the items that are not drawn as their block."""

import numpy as np

from worlds.voxel.art.brushes import CLEAR, COLUMN, ROW, Brush, Colour, Images, darker, over

MATERIALS: dict[str, Colour] = {
    "wooden": (170, 134, 78),
    "stone": (140, 140, 142),
    "iron": (226, 226, 230),
    "diamond": (84, 230, 220),
}
DYES: dict[str, Colour] = {
    "black": (40, 38, 48),
    "blue": (52, 84, 200),
    "brown": (122, 76, 42),
    "green": (80, 118, 36),
    "red": (200, 44, 42),
    "white": (240, 240, 240),
    "yellow": (244, 214, 52),
}
_WOOD: Colour = (128, 94, 48)
_LUMP = "........ ...aab.. ..aaaab. .aaaaab. .aaaabb. .baabb.. ..bbb... ........"
_PAIL = "........ .bbbbbb. bccccccb baccccab baaaaaab .baaaab. .baaaab. ..bbbb.."
_RAILS = "........ .a....a. aaaaaaaa .a....a. .a....a. aaaaaaaa .a....a. .b....b."
_GATE = "........ a......a aaaaaaaa a..aa..a a..aa..a aaaaaaaa a......a b......b"
# Each is drawn in its colour (a), a darker shade of that (b), and an accent (c).
_THINGS: dict[str, tuple[str, Colour, Colour]] = {
    "coal": (_LUMP, (52, 52, 56), _WOOD),
    "charcoal": (_LUMP, (66, 56, 46), _WOOD),
    "bucket": (_PAIL, (204, 204, 208), (84, 84, 90)),
    "water_bucket": (_PAIL, (204, 204, 208), (44, 100, 230)),
    "oak_fence": (_RAILS, (180, 146, 92), _WOOD),
    "oak_fence_gate": (_GATE, (180, 146, 92), _WOOD),
    "iron_ingot": (
        "........ ........ ....ccc. .cccccaa ccccaaab aaaaabb. bbbbb... ........",
        (208, 208, 214),
        (244, 244, 248),
    ),
    "diamond": (
        "........ ..ccaa.. .ccaaab. .caaaab. .aaaabb. ..aabb.. ...bb... ........",
        (70, 224, 214),
        (210, 255, 250),
    ),
    "carrot": (
        ".....c.c ......c. ....aacc ...aaab. ..aaab.. ..aab... .ab..... b.......",
        (244, 142, 34),
        (70, 160, 52),
    ),
    "wheat": (
        "....a.a. ...aaaaa ...aaab. ..aaabaa ..ccbb.. .bbc.... bbb..... .b......",
        (224, 192, 84),
        _WOOD,
    ),
    "wheat_seeds": (
        "........ ...a.... .....b.. .b.a.... ......a. ..a.b... .....a.. ........",
        (96, 184, 64),
        _WOOD,
    ),
    **{f"{name}_dye": (_LUMP, colour, _WOOD) for name, colour in DYES.items()},
}


def paint() -> Images:
    brush = Brush(22)
    images = {
        name: brush.drawn(art, {"a": colour, "b": darker(colour), "c": accent})
        for name, (art, colour, accent) in _THINGS.items()
    }
    # Tools lie along the diagonal: `along` runs up the handle, and `across` is off it.
    along, across = COLUMN - ROW, COLUMN + ROW - 15
    handle = over(CLEAR, (abs(across + 0.5) < 1) & (abs(along + 2) < 11), brush.grainy(_WOOD, 0.15))
    heads = {
        "pickaxe": (abs(along - 7.5 + across**2 / 26) < 2.6 - abs(across) / 9) & (abs(across) < 11),
        "axe": (abs(across + 2.5) < 4.6) & (abs(along - 6) < 2 - np.minimum(across, 0) / 2.4),
        "shovel": np.hypot((along - 7.5) / 5.2, (across + 0.5) / 3.6) < 1,
    }
    for tool, head in heads.items():
        edge = head & ~np.roll(head, -1, axis=0)
        for material, colour in MATERIALS.items():
            blade = over(brush.grainy(colour), edge, brush.grainy(darker(colour)))
            images[f"{material}_{tool}"] = over(handle, head, blade)
    return images | {"stick": handle}
