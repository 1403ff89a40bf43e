"""Paints every texture from noise and a few colours. Images are RGBA floats [16, 16, 4], 0..255."""

import numpy as np

TEXELS = 16
MIP_LEVELS = 5
CRACK_STAGES = 6

Colour = tuple[int, int, int]
_rng = np.random.default_rng(20)


def _noise(cell_height: int = 1, cell_width: int = 1) -> np.ndarray:
    """Blocky noise [16, 16] in -1..1, each row shifted so that the cells form no grid."""
    cells = _rng.uniform(-1, 1, (TEXELS // cell_height, TEXELS // cell_width))
    rows = [np.roll(row, _rng.integers(cell_width)) for row in cells.repeat(cell_width, axis=1)]
    return np.repeat(rows, cell_height, axis=0)


def _flat(colour: Colour, relief: np.ndarray) -> np.ndarray:
    image = np.full((TEXELS, TEXELS, 4), 255.0)
    image[..., :3] = np.multiply.outer(1 + relief, colour)
    return image


def _over(image: np.ndarray, mask: np.ndarray, paint: np.ndarray) -> np.ndarray:
    return np.where(mask[..., None], paint, image)


def _ore(stone: np.ndarray, colour: Colour) -> np.ndarray:
    flecks = _noise(2, 2) + 0.35 * _noise() > 0.62
    flecks[[0, -1]] = flecks[:, [0, -1]] = False
    return _over(stone, flecks, _flat(colour, 0.18 * _noise()))


def _leaves(colour: Colour) -> np.ndarray:
    return _flat(colour, 0.14 * _noise() + 0.1 * _noise(2, 2) - 0.36 * (_noise() > 0.62))


def _tuft() -> np.ndarray:
    blades = np.zeros((TEXELS, TEXELS), bool)
    for root in range(1, 15, 2):
        lean = _rng.uniform(-0.2, 0.2) + (root - 7) * 0.03
        for rise in range(_rng.integers(5, 12)):
            blades[15 - rise, np.clip(round(root + lean * rise), 0, 15)] = True
    return _over(np.zeros(4), blades, _flat((100, 158, 62), 0.16 * _noise()))


def _flower(petals: Colour, heart: Colour) -> np.ndarray:
    row, column = np.indices((TEXELS, TEXELS))
    stem = ((column == 8) & (row > 7)) | ((row + abs(column - 8) == 14) & (abs(column - 8) < 3))
    from_heart = np.hypot(row - 7, column - 8)
    image = _over(np.zeros(4), stem, _flat((62, 122, 44), 0.1 * _noise()))
    image = _over(image, from_heart < 2.3, _flat(petals, 0.12 * _noise()))
    return _over(image, from_heart < 0.5, _flat(heart, 0.0 * from_heart))


def _cracks() -> dict[str, np.ndarray]:
    """Lines that wander outward from the middle, longer at each stage."""
    reached = np.full((TEXELS, TEXELS), np.inf)
    for angle in np.linspace(0, 2 * np.pi, 7, endpoint=False):
        at = np.array([7.5, 7.5])
        for length in range(9):
            bent = angle + _rng.uniform(-0.9, 0.9)
            at = np.clip(at + np.array([np.sin(bent), np.cos(bent)]), 0, 15)
            reached[int(at[0]), int(at[1])] = min(reached[int(at[0]), int(at[1])], length)
    dark = _flat((34, 30, 28), 0.1 * _noise())
    return {
        f"crack_{stage}": _over(np.zeros(4), reached <= 1 + stage * 1.5, dark)
        for stage in range(CRACK_STAGES)
    }


def _paint() -> dict[str, np.ndarray]:
    row, column = np.indices((TEXELS, TEXELS))
    stone = _flat((130, 130, 132), 0.09 * _noise(1, 4) + 0.04 * _noise())
    dirt = _flat((136, 97, 66), 0.12 * _noise() + 0.07 * _noise(2, 2) - 0.2 * (_noise() > 0.8))
    turf = _flat((110, 168, 70), 0.08 * _noise() + 0.05 * _noise(2, 2))
    ring = np.maximum(abs(row - 7.5), abs(column - 7.5))
    oak_bark = _flat((106, 82, 50), 0.2 * _noise(1, 8).T + 0.06 * _noise())
    heartwood = _flat((180, 146, 92), 0.1 * (ring // 1 % 2) - 0.05 + 0.03 * _noise())
    birch_scars = _flat((62, 58, 52), 0.2 * _noise())
    return {
        "stone": stone,
        "bedrock": _flat((78, 78, 80), 0.5 * _noise(1, 2)),
        "dirt": dirt,
        "grass_top": turf,
        "grass_side": _over(dirt, row < _rng.integers(2, 6, TEXELS), turf),
        "sand": _flat((220, 208, 162), 0.05 * _noise()),
        "gravel": _flat((134, 126, 122), 0.18 * _noise(2, 2) + 0.1 * _noise()),
        "coal_ore": _ore(stone, (40, 40, 44)),
        "iron_ore": _ore(stone, (214, 170, 138)),
        "oak_bark": oak_bark,
        "birch_bark": _over(
            _flat((218, 216, 206), 0.04 * _noise()), _noise(1, 4) > 0.68, birch_scars
        ),
        "rings": _over(heartwood, ring > 7, oak_bark),
        "oak_leaves": _leaves((66, 128, 44)),
        "birch_leaves": _leaves((104, 142, 66)),
        "water": _flat((48, 104, 210), 0.08 * _noise(1, 4) + 0.2 * (_noise(1, 4) > 0.85)),
        "grass": _tuft(),
        "poppy": _flower((214, 44, 38), (50, 30, 24)),
        "dandelion": _flower((248, 222, 58), (232, 160, 30)),
        **_cracks(),
    }


def _blurred(image: np.ndarray, cell: int) -> np.ndarray:
    """The image averaged over squares of `cell` texels, at its full size, so all index alike."""
    cells = image.reshape(TEXELS // cell, cell, TEXELS // cell, cell, 4)
    cover = (cells[..., 3:] / 255).mean(axis=(1, 3))
    colour = cells[..., :3].mean(axis=(1, 3)) / np.maximum(cover, 1e-6)
    small = np.concatenate([colour, 255 * (cover > 0.3)], axis=-1)
    return small.repeat(cell, axis=0).repeat(cell, axis=1)


IMAGES = {name: image.clip(0, 255) for name, image in _paint().items()}
TEXTURE_IDS = {name: index for index, name in enumerate(IMAGES)}
FIRST_CRACK = TEXTURE_IDS["crack_0"]

# Packed little-endian RGBA, flat over [texture, mip level, row, column].
ATLAS = (
    np.array([[_blurred(i, 2**level) for level in range(MIP_LEVELS)] for i in IMAGES.values()])
    .astype(np.uint8)
    .view("<u4")
    .ravel()
)
