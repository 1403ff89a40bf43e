"""Textures of ground, rock, trees, plants and water."""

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

FLOW_FRAMES = 4
CRACK_STAGES = 6
WOODS: dict[str, tuple[Colour, Colour, Colour]] = {  # bark, wood, leaves
    "oak": ((106, 82, 50), (180, 146, 92), (66, 128, 44)),
    "birch": ((218, 216, 206), (208, 192, 134), (104, 142, 66)),
    "spruce": ((70, 48, 26), (122, 90, 54), (50, 96, 62)),
    "acacia": ((110, 102, 94), (182, 98, 54), (116, 134, 44)),
    "jungle": ((92, 78, 30), (170, 122, 86), (48, 140, 30)),
}


def paint() -> Images:
    brush = Brush(20)
    return _ground(brush) | _trees(brush) | _plants(brush) | _water(brush) | _cracks(brush)


def _ground(brush: Brush) -> Images:
    noise = brush.noise
    stone = flat((130, 130, 132), 0.09 * noise(1, 4) + 0.04 * noise())
    dirt = flat((136, 97, 66), 0.12 * noise() + 0.07 * noise(2, 2) - 0.2 * (noise() > 0.8))
    images = {
        "stone": stone,
        "dirt": dirt,
        "bedrock": flat((78, 78, 80), 0.5 * noise(1, 2)),
        "sand": brush.grainy((220, 208, 162)),
        "gravel": flat((134, 126, 122), 0.18 * noise(2, 2) + 0.1 * noise()),
        "farmland": flat((92, 60, 34), 0.1 * noise() - 0.25 * (COLUMN % 4 == 0)),
        "packed_ice": flat((152, 186, 244), 0.03 * noise() + 0.12 * ((ROW + COLUMN) % 11 < 2)),
    }
    covers: dict[str, tuple[Colour, float]] = {
        "grass": ((110, 168, 70), 1.0),
        "dry_grass": ((166, 160, 78), 1.0),
        "cold_grass": ((92, 140, 92), 1.0),
        "snow": ((240, 246, 250), 0.25),
        "path": ((168, 140, 80), 1.0),
    }
    for name, (colour, roughness) in covers.items():
        top = flat(colour, roughness * (0.08 * noise() + 0.05 * noise(2, 2)))
        images[f"{name}_top"] = top
        images[f"{name}_side"] = over(dirt, brush.rng.integers(2, 6, TEXELS) > ROW, top)
    ores = {"coal": (40, 40, 44), "iron": (214, 170, 138), "diamond": (92, 232, 226)}
    for name, colour in ores.items():
        flecks = (noise(2, 2) + 0.35 * noise() > 0.58) & (RING < 7)
        images[f"{name}_ore"] = over(stone, flecks, brush.grainy(colour, 0.18))
    return images


def _trees(brush: Brush) -> Images:
    noise, images = brush.noise, {}
    for name, (outside, inside, green) in WOODS.items():
        bark = flat(outside, 0.2 * noise(1, 8).T + 0.06 * noise())
        if name == "birch":
            bark = over(brush.grainy(outside), noise(1, 4) > 0.68, brush.grainy((62, 58, 52), 0.2))
        heartwood = flat(inside, 0.1 * (RING // 1 % 2) - 0.05 + 0.03 * noise())
        images[f"{name}_log"], images[f"{name}_rings"] = bark, over(heartwood, RING > 7, bark)
        relief = 0.14 * noise() + 0.1 * noise(2, 2) - 0.36 * (noise() > 0.62)
        images[f"{name}_leaves"] = flat(green, relief)
    ribs = flat((78, 138, 52), 0.05 * noise() - 0.25 * (COLUMN % 4 == 1))
    images["cactus"] = over(ribs, noise() > 0.92, brush.grainy((226, 226, 170)))
    return images


def _plants(brush: Brush) -> Images:
    return {
        "grass": _tuft(brush, (100, 158, 62), 5),
        "dry_tuft": _tuft(brush, (160, 146, 70), 4),
        "wheat_crop": _tuft(brush, (212, 182, 72), 9),
        "poppy": _flower(brush, (214, 44, 38), (50, 30, 24)),
        "dandelion": _flower(brush, (248, 222, 58), (232, 160, 30)),
    }


def _tuft(brush: Brush, colour: Colour, shortest: int) -> np.ndarray:
    blades = np.zeros((TEXELS, TEXELS), bool)
    for root in range(1, 15, 2):
        lean = brush.rng.uniform(-0.2, 0.2) + (root - 7) * 0.03
        for rise in range(brush.rng.integers(shortest, shortest + 7)):
            blades[15 - rise, np.clip(round(root + lean * rise), 0, 15)] = True
    return over(CLEAR, blades, brush.grainy(colour, 0.16))


def _flower(brush: Brush, petals: Colour, heart: Colour) -> np.ndarray:
    stem = ((COLUMN == 8) & (ROW > 7)) | ((ROW + abs(COLUMN - 8) == 14) & (abs(COLUMN - 8) < 3))
    from_heart = np.hypot(ROW - 7, COLUMN - 8)
    image = over(CLEAR, stem, brush.grainy((62, 122, 44), 0.1))
    image = over(image, from_heart < 2.3, brush.grainy(petals, 0.12))
    return over(image, from_heart < 0.5, brush.grainy(heart))


def _water(brush: Brush) -> Images:
    noise = brush.noise
    still = flat((48, 104, 210), 0.08 * noise(1, 4) + 0.2 * (noise(1, 4) > 0.85))
    rushing = flat((58, 122, 232), 0.14 * noise(1, 8).T)
    rushing = over(rushing, noise(1, 4).T > 0.66, brush.grainy((186, 218, 252)))
    shift = TEXELS // FLOW_FRAMES
    frames = {f"flow_{n}": np.roll(rushing, n * shift, axis=0) for n in range(FLOW_FRAMES)}
    return {"water": still, **frames}


def _cracks(brush: Brush) -> Images:
    """Lines that wander outward from the middle, longer at each stage."""
    reached = np.full((TEXELS, TEXELS), np.inf)
    for angle in np.linspace(0, 2 * np.pi, 7, endpoint=False):
        at = np.array([7.5, 7.5])
        for length in range(9):
            bent = angle + brush.rng.uniform(-0.9, 0.9)
            at = np.clip(at + np.array([np.sin(bent), np.cos(bent)]), 0, 15)
            reached[int(at[0]), int(at[1])] = min(reached[int(at[0]), int(at[1])], length)
    dark = brush.grainy((34, 30, 28), 0.1)
    return {f"crack_{n}": over(CLEAR, reached <= 1 + n * 1.5, dark) for n in range(CRACK_STAGES)}
