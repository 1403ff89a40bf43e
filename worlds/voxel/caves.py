"""Tunnels that open in a hillside or as a hollow in the plain, and wind down into the rock."""

import numpy as np

from worlds.voxel.blocks import SOLID, Block
from worlds.voxel.compiling import kernel
from worlds.voxel.grid import SIZE, cell

PLOT = 43  # one cave is tried in each square of this side
SITES_TRIED = 5  # in each plot; the steepest wins, so most mouths are in a slope
LENGTH = 44
_FLOOR = 6  # tunnels level out here


def dig_caves(
    blocks: np.ndarray,
    heights: np.ndarray,
    sea_level: int,
    wild: np.ndarray,
    rng: np.random.Generator,
) -> list[np.ndarray]:
    """Hollow out caves under the `wild` columns. Gives their middle lines [LENGTH, (x, y, z)]."""
    caves = []
    for corner in np.ndindex(round(SIZE / PLOT), round(SIZE / PLOT)):
        x, z = (PLOT * np.array(corner) + rng.integers(PLOT, size=(SITES_TRIED, 2))).T % SIZE
        rise_x = heights[(x + 7) % SIZE, z] - heights[x - 7, z]
        rise_z = heights[x, (z + 7) % SIZE] - heights[x, z - 7]
        site = np.argmax(rise_x**2 + rise_z**2)
        mouth = np.array([x[site], heights[x[site], z[site]] + 2, z[site]])
        line, radii = _wind(mouth, float(np.arctan2(rise_z[site], rise_x[site])), rng)
        columns = (line[:, 0].astype(int) % SIZE, line[:, 2].astype(int) % SIZE)
        # A lake lies still until it is disturbed, so a tunnel must not break into one.
        floods = (heights[columns] <= sea_level + 1) & (line[:, 1] + radii + 3 > heights[columns])
        if wild[columns].all() and not floods.any():
            _carve(blocks.reshape(-1), line, radii)
            caves.append(line)
    return caves


def _wind(
    mouth: np.ndarray, heading: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    along = np.arange(LENGTH)
    bend, swell = rng.uniform(0, 2 * np.pi, 2)
    headings = heading + np.cumsum(0.09 * np.sin(along / 7 + bend) * np.minimum(along / 10, 1))
    fall = np.full(LENGTH, -rng.uniform(0.25, 0.5))
    line = mouth + np.cumsum(np.stack([np.cos(headings), fall, np.sin(headings)], axis=1), axis=0)
    line[:, 1] = np.maximum(line[:, 1], _FLOOR)
    radii = rng.uniform(2.5, 3.3) + 0.4 * np.sin(along / 3 + swell) + rng.uniform(0, 0.4, LENGTH)
    return line, radii


@kernel
def _carve(blocks: np.ndarray, line: np.ndarray, radii: np.ndarray) -> None:
    for point in range(len(line)):
        cx, cy, cz, radius = line[point, 0], line[point, 1], line[point, 2], radii[point]
        for x in range(int(cx) - 5, int(cx) + 6):
            for z in range(int(cz) - 5, int(cz) + 6):
                if (x + 0.5 - cx) ** 2 + (z + 0.5 - cz) ** 2 > radius**2:
                    continue
                # Cutting the ball's bottom off leaves a floor that can be walked on.
                for y in range(int(cy - 0.55 * radius), int(cy) + 5):
                    gap = (x + 0.5 - cx) ** 2 + (y + 0.5 - cy) ** 2 + (z + 0.5 - cz) ** 2
                    if gap < radius**2 and SOLID[blocks[cell(x, y, z)]]:
                        blocks[cell(x, y, z)] = Block.CAVE_AIR.value
