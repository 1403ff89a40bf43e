"""A village with many times its people, in which to teach and to test the safety filter."""

import numpy as np

from worlds.tasks import TaskSpec
from worlds.teachers.plots import free_ground
from worlds.voxel.entities import Species
from worlds.voxel.game import Game

NEWCOMERS = 70


def crowded_game(task: TaskSpec, seed: int) -> Game:
    """The seed's village, with more villagers on its open ground. Replay does not know of them."""
    game, rng = Game(task, seed), np.random.default_rng([seed, 3])
    world, columns = game.world, np.argwhere(free_ground(game.world))
    nearest = np.abs(columns - world.body.feet[::2]).max(axis=1).argsort(kind="stable")[:900]
    for x, z in columns[rng.choice(nearest, NEWCOMERS, replace=False)].tolist():
        spot = (x + 0.5, world.body.y, z + 0.5)
        world.landscape.spawn(Species.VILLAGER, spot, int(rng.integers(1, 2**31 - 1)))
    return game
