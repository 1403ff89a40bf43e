import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.worlds.scenes import X, Y, Z, hold, look_at, meadow, tap
from worlds.actions import Key
from worlds.voxel.blocks import DEPTH, SOLID, WET, Block
from worlds.voxel.grid import HEIGHT, SIZE


def settle(world):
    for _ in range(200):
        world.landscape.water.flow()
    assert world.landscape.water.settled
    return world.grid.blocks.reshape(SIZE, SIZE, HEIGHT).copy()


def test_on_level_ground_water_spreads_seven_blocks_ever_shallower():
    world = meadow()
    world.landscape.change((X - 20, Y, Z), Block.WATER)
    blocks = settle(world)
    assert DEPTH[blocks[X - 20, Z : Z + 9, Y]].tolist() == [8, 7, 6, 5, 4, 3, 2, 1, 0]
    assert WET[blocks].sum() == 113


def test_water_makes_for_the_nearest_drop_and_falls_down_it():
    def cliff(blocks):
        blocks[:, Z + 3 : Z + 30, Y - 6 : Y] = Block.AIR

    world = meadow(cliff)
    world.landscape.change((X, Y, Z + 1), Block.WATER)
    blocks = settle(world)
    assert WET[blocks[:, :, Y]].sum() == 3
    assert (blocks[X, Z + 3, Y - 6 : Y] == Block.FALLING_WATER).all()


@settings(max_examples=10)
@given(st.integers(0, 999), st.integers(-4, 4), st.integers(-4, 4))
def test_water_settles_never_climbs_and_dries_up_with_its_source(seed, dx, dz):
    def crags(blocks):
        heights = np.random.default_rng(seed).integers(0, 5, (7, 7)).repeat(2, 0).repeat(2, 1)
        solid = np.arange(5) < heights[..., None]
        blocks[X - 37 : X - 23, Z - 7 : Z + 7, Y : Y + 5] = solid * Block.STONE

    world, source = meadow(crags), (X - 30 + dx, Y + 5, Z + dz)
    dry = settle(world)
    world.landscape.change(source, Block.WATER)
    wet = settle(world)
    assert (wet == Block.WATER).sum() == 1 and WET[wet].sum() > 1
    assert not WET[wet[:, :, source[1] + 1 :]].any()
    assert (SOLID[wet] == SOLID[dry]).all()
    world.landscape.change(source, Block.AIR)
    assert (settle(world) == dry).all()


def test_a_bucket_pours_and_takes_back_its_source():
    world = meadow(water_bucket=1)
    look_at(world, (X + 0.5, Y, Z + 2.5))
    tap(world, Key.USE)
    assert world.landscape.block_at((X, Y, Z + 2)) == Block.WATER
    assert world.inventory.held.item == "bucket"
    hold(world, 0, 30)
    tap(world, Key.USE)
    assert world.inventory.held.item == "water_bucket"
    assert not WET[settle(world)].any()
