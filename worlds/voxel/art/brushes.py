"""The few strokes that all textures are made of. Images are RGBA floats [16, 16, 4], 0..255."""

import numpy as np

TEXELS = 16
ROW, COLUMN = np.indices((TEXELS, TEXELS))
RING = np.maximum(abs(ROW - 7.5), abs(COLUMN - 7.5))  # above 7 on the border
CLEAR = np.zeros(4)

Colour = tuple[int, int, int]
Images = dict[str, np.ndarray]


class Brush:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def noise(self, cell_height: int = 1, cell_width: int = 1) -> np.ndarray:
        """Blocky noise [16, 16] in -1..1, each row shifted so that the cells form no grid."""
        cells = self.rng.uniform(-1, 1, (TEXELS // cell_height, TEXELS // cell_width))
        rows = [np.roll(row, self.rng.integers(cell_width)) for row in cells.repeat(cell_width, 1)]
        return np.repeat(rows, cell_height, axis=0)

    def grainy(self, colour: Colour, grain: float = 0.05) -> np.ndarray:
        return flat(colour, grain * self.noise())

    def drawn(self, art: str, inks: dict[str, Colour], under: np.ndarray = CLEAR) -> np.ndarray:
        """A picture typed as 8 or 16 rows of letters, parted by spaces. Dots are not painted."""
        letters = np.array([list(row) for row in art.split()])
        zoom = TEXELS // len(letters)
        letters = letters.repeat(zoom, axis=0).repeat(zoom, axis=1)
        for letter, colour in inks.items():
            under = over(under, letters == letter, self.grainy(colour))
        return under


def flat(colour: Colour, relief: np.ndarray) -> np.ndarray:
    image = np.full((TEXELS, TEXELS, 4), 255.0)
    image[..., :3] = np.multiply.outer(1 + relief, colour)
    return image


def over(image: np.ndarray, mask: np.ndarray, paint: np.ndarray) -> np.ndarray:
    return np.where(mask[..., None], paint, image)


def darker(colour: Colour, share: float = 0.7) -> Colour:
    red, green, blue = (int(channel * share) for channel in colour)
    return red, green, blue
