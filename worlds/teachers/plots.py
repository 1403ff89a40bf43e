"""Finding level, empty ground in a village."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from worlds.voxel.blocks import OBSTACLE, SOLID, Block
from worlds.voxel.grid import HEIGHT, SIZE
from worlds.voxel.villages import MIDDLE, RADIUS
from worlds.voxel.world import VoxelWorld

_SEARCHED = RADIUS + 4


def free_ground(world: VoxelWorld) -> np.ndarray:
    """Which columns [SIZE, SIZE] are level with the village, off its roads and empty."""
    village = world.land.village
    assert village is not None
    reach = np.s_[MIDDLE - _SEARCHED : MIDDLE + _SEARCHED + 1]
    columns = world.grid.blocks.reshape(SIZE, SIZE, HEIGHT)[reach, reach, village.ground :]
    soil, free = columns[..., 0], np.zeros((SIZE, SIZE), bool)
    free[reach, reach] = SOLID[soil] & ~OBSTACLE[columns[..., 1:5]].any(axis=-1)
    free[reach, reach] &= ~np.isin(soil, (village.architecture.road, Block.FARMLAND))
    for x, _, z in village.cells:
        free[x, z] = False
    return free


def empty_plots(world: VoxelWorld, half_x: int, half_z: int) -> tuple[np.ndarray, np.ndarray]:
    """The middles [n, 3] of free rectangles off the roads, and each one's distance to a house."""
    village = world.land.village
    assert village is not None
    reach = np.s_[MIDDLE - _SEARCHED : MIDDLE + _SEARCHED + 1]
    free = free_ground(world)[reach, reach]
    fits = sliding_window_view(free, (2 * half_x + 1, 2 * half_z + 1)).all(axis=(2, 3))
    spots = np.argwhere(fits) + np.array((half_x, half_z)) + reach.start
    middles = np.insert(spots, 1, village.ground + 1, axis=1)
    return middles, village.distance_to_house(spots)
