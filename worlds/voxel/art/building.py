"""Textures of what people make: masonry, planks, glass, workbenches and lamps."""

import numpy as np

from worlds.voxel.art.brushes import (
    CLEAR,
    COLUMN,
    RING,
    ROW,
    TEXELS,
    Brush,
    Colour,
    Images,
    flat,
    over,
)
from worlds.voxel.art.nature import WOODS

_FLAME: dict[str, Colour] = {"y": (255, 236, 130), "o": (248, 160, 40)}


def paint() -> Images:
    brush = Brush(21)
    noise = brush.noise
    seams = (ROW % 4 == 3) | (COLUMN == (ROW // 4 * 7 + 3) % TEXELS)
    images = {
        f"{name}_planks": flat(wood, 0.06 * noise(1, 4) + 0.02 * noise() - 0.28 * seams)
        for name, (_, wood, _) in WOODS.items()
    }
    glint = ((ROW + COLUMN == 8) & (abs(ROW - 4) < 3)) | (
        (ROW + COLUMN == 22) & (abs(ROW - 11) < 2)
    )
    spokes = (abs(ROW - 7.5) == abs(COLUMN - 7.5)) | (ROW == 8) | (COLUMN == 8)
    threads = spokes | (np.hypot(ROW - 7.5, COLUMN - 7.5).round() % 3 == 0) & (RING < 7)
    images |= {
        "timber": flat(WOODS["oak"][1], 0.07 * noise(2, 8).T),
        "cobblestone": _cobbles(brush),
        "sandstone": flat((212, 196, 142), 0.04 * noise(1, 4) - 0.16 * (ROW % 5 == 4)),
        "smooth_sandstone": flat((230, 218, 174), 0.015 * noise() - 0.07 * (RING > 7)),
        "terracotta": brush.grainy((166, 98, 70), 0.03),
        "white_wool": flat((232, 232, 228), 0.04 * noise(2, 2) + 0.03 * noise()),
        "hay": over(
            flat((206, 172, 48), 0.14 * noise(1, 8).T), ROW % 8 == 4, brush.grainy((150, 70, 36))
        ),
        "glass_pane": over(CLEAR, (RING > 7) | glint, brush.grainy((206, 232, 240))),
        "cobweb": over(CLEAR, threads, brush.grainy((226, 230, 234))),
    }
    return images | _workplaces(brush, images) | _ornaments(brush)


def _cobbles(brush: Brush) -> np.ndarray:
    """Each texel belongs to its nearest stone, with mortar where two are about as near."""
    middles = np.array(list(np.ndindex(3, 3))) * TEXELS / 3 + brush.rng.uniform(0, 4, (9, 2))
    offsets = abs(np.stack([ROW, COLUMN], axis=-1)[:, :, None] - middles)
    distances = np.linalg.norm(np.minimum(offsets, TEXELS - offsets), axis=-1)
    nearest, second = np.moveaxis(np.sort(distances)[..., :2], -1, 0)
    tones = brush.rng.uniform(-0.12, 0.14, 9)[distances.argmin(axis=-1)]
    return flat(
        (134, 134, 134), np.where(second - nearest < 0.8, -0.36, tones) + 0.04 * brush.noise()
    )


def _workplaces(brush: Brush, images: Images) -> Images:
    planks, dark = images["oak_planks"], brush.grainy((74, 50, 28))
    grid = (RING > 7) | ((RING < 6) & ((ROW % 3 == 0) | (COLUMN % 3 == 0)))
    bench = "dddddddd d.d..d.d d.d.iiid diii.d.d diii.d.d dii..d.d d......d d......d"
    oven = "........ ..kkkk.. .kkkkkk. ........ llllllll ..kkkk.. .kkoykk. .koyyok."
    inks = _FLAME | {
        "d": (74, 50, 28),
        "i": (196, 196, 200),
        "k": (26, 24, 24),
        "l": (168, 168, 168),
    }
    return {
        "table_top": over(brush.grainy((190, 132, 76)), grid, dark),
        "crafting_table": brush.drawn(bench, inks, planks),
        "furnace": brush.drawn(oven, inks, images["cobblestone"]),
    }


def _ornaments(brush: Brush) -> Images:
    inks = _FLAME | {"s": (124, 92, 52), "i": (62, 66, 80), "c": (150, 78, 56), "d": (70, 48, 30)}
    pictures = {
        "torch": "........ ........ ...yy... ...oo... ...ss... ...ss... ...ss... ...ss...",
        "lantern": "........ ........ ...ii... ..iiii.. ..oyyo.. ..oyyo.. ..oooo.. ..iiii..",
        "flower_pot": "........ ........ ........ ........ ........ ..cddc.. ..cccc.. ..cccc..",
    }
    return {name: brush.drawn(art, inks) for name, art in pictures.items()}
