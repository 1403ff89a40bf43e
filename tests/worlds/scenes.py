"""Small built worlds, and a player who does as a test says."""

import numpy as np

from worlds.actions import Action, Key
from worlds.tasks import TASKS
from worlds.teachers.steering import angles_to
from worlds.voxel.blocks import Block
from worlds.voxel.game import Game
from worlds.voxel.grid import HEIGHT, SIZE, lit_grid
from worlds.voxel.items import Stack
from worlds.voxel.terrain import Land
from worlds.voxel.villages import ARCHITECTURES, Village
from worlds.voxel.world import VoxelWorld

X, Y, Z = 100, 21, 100  # the cell of the player's feet; it faces south, along z
NEIGHBOUR = (X + 8, Y, Z)  # the one block of the village's one house
MIDDLE = (X + 0.5, float(Y), Z + 0.5)


def meadow(shape=None, creatures=(), **kit):
    """Level grass. `shape` may carve or build in the blocks [x, z, y] before they are lit."""
    blocks = np.zeros((SIZE, SIZE, HEIGHT), np.uint8)
    blocks[:, :, : Y - 1], blocks[:, :, Y - 1] = Block.STONE, Block.GRASS_BLOCK
    blocks[NEIGHBOUR[0], NEIGHBOUR[2], Y] = Block.COBBLESTONE
    if shape:
        shape(blocks)
    houses = np.array([NEIGHBOUR[::2]])
    village = Village(ARCHITECTURES["plains"], Y - 1, houses, frozenset([NEIGHBOUR]))
    herd = [
        (species, (X + dx + 0.5, Y, Z + dz + 0.5), 7 + n)
        for n, (species, dx, dz) in enumerate(creatures)
    ]
    land = Land(lit_grid(blocks), np.full((SIZE, SIZE), Y - 1), MIDDLE, [], village, herd)
    return VoxelWorld(land, [Stack(item, amount) for item, amount in kit.items()])


def game_in(task, world):
    return Game(TASKS[task], 0, world)


def hold(player, keys, steps=1):
    for _ in range(steps):
        player.step(Action(int(keys)))


def tap(player, keys):
    hold(player, keys)
    hold(player, 0)


def look_at(player, point):
    body = getattr(player, "world", player).body
    player.step(Action(0, *angles_to(body, point)))


def put(world, spot):
    """Stand the player at this point at once."""
    world.body = world.body._replace(x=spot[0], y=float(spot[1]), z=spot[2])
    world.vitals = type(world.vitals)(world.body)


def build(game, cells):
    """Put blocks down as the player's own deeds, without walking to each: {(dx, dy, dz): block}."""
    hands = game.world.hands
    for (dx, dy, dz), block in cells.items():
        hands._change((X + dx, Y + dy, Z + dz), block)
        game._judge.watch(game.steps)
    hands.deed = None


def verdict_on_stopping(game):
    hold(game, Key.ESC)
    return game.playthrough([]).verdict
