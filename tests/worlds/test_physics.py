import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.worlds.scenes import MIDDLE, X, Y, Z, game_in, hold, look_at, meadow, put, tap
from worlds.actions import Action, Key
from worlds.voxel.blocks import STANDING_HEIGHT, Block
from worlds.voxel.grid import SIZE, relight
from worlds.voxel.items import Stack, break_steps

MOVES = st.lists(
    st.tuples(st.integers(0, 511), st.floats(-20, 20), st.floats(-40, 40), st.integers(1, 15)),
    min_size=8,
    max_size=25,
)


def rubble(seed):
    def shape(blocks):
        kinds = [Block.AIR] * 12 + [Block.DIRT, Block.DIRT, Block.OAK_FENCE, Block.GLASS_PANE]
        heap = np.random.default_rng(seed).choice(kinds, (17, 17, 5))
        heap[8, 8] = Block.AIR
        blocks[X - 8 : X + 9, Z - 8 : Z + 9, Y : Y + 5] = heap

    return shape


@settings(max_examples=15)
@given(st.integers(0, 99), MOVES)
def test_no_play_puts_the_body_inside_a_block_or_leaves_the_light_stale(seed, moves):
    world = meadow(rubble(seed), dirt=64)
    for keys, pitch, yaw, steps in moves:
        for _ in range(steps):
            before = world.body
            world.step(Action(keys, pitch, yaw))
            body = world.body
            assert math.dist(before[:3], body[:3]) < 1.4
            for cell in (
                np.add(list(np.ndindex(3, 5, 3)), np.floor(body[:3]) - (1, 2, 1))
                .astype(int)
                .tolist()
            ):
                height = STANDING_HEIGHT[world.landscape.block_at(cell)]
                assert not (height and body.overlaps(*cell, height))
    light = world.grid.light.copy()
    relight(world.grid, 0, 0, SIZE)
    assert (light == world.grid.light).all()


@pytest.mark.parametrize(
    ("keys", "speed"),
    [(Key.FORWARD, 4.317), (Key.FORWARD | Key.SPRINT, 5.612), (Key.FORWARD | Key.SNEAK, 1.295)],
)
def test_speeds_are_minecrafts_in_blocks_a_second(keys, speed):
    world = meadow()
    hold(world, keys, 20)
    start = world.body.z
    hold(world, keys, 20)
    assert world.body.z - start == pytest.approx(speed, abs=0.01)


@pytest.mark.parametrize(("block", "passes"), [(Block.DIRT, True), (Block.OAK_FENCE, False)])
def test_a_jump_clears_a_block_but_not_a_fence(block, passes):
    def wall(blocks):
        blocks[:, Z + 2, Y] = block

    world = meadow(wall)
    hold(world, Key.FORWARD | Key.JUMP | Key.SPRINT, 60)
    assert (world.body.z > Z + 3) == passes


@pytest.mark.parametrize(("height", "health"), [(3, 20), (4, 19), (10, 13)])
def test_each_block_of_a_fall_past_three_costs_half_a_heart(height, health):
    world = meadow()
    put(world, (X + 0.5, Y + height, Z + 0.5))
    hold(world, 0, 40)
    assert (world.body.y, world.vitals.health) == (Y, health)


def pond(blocks):
    blocks[X - 2 : X + 3, Z - 2 : Z + 3, Y - 5 : Y] = Block.WATER


def test_water_breaks_a_fall_and_a_swimmer_can_climb_out():
    world = meadow(pond)
    put(world, (X + 0.5, Y + 20, Z + 0.5))
    hold(world, 0, 60)
    hold(world, Key.FORWARD | Key.JUMP, 120)
    assert world.vitals.health == 20 and world.body.y >= Y and not world.body.in_water


def test_staying_under_water_ends_in_death():
    game = game_in("FindCave", meadow(pond))
    while not game.ending:
        hold(game, 0)
    assert game.ending == "death" and 500 < game.steps < 700


@pytest.mark.parametrize(
    ("block", "tool", "seconds"),
    [
        (Block.OAK_LOG, "", 3.0),
        (Block.OAK_LOG, "iron_axe", 0.5),
        (Block.STONE, "", 7.5),
        (Block.STONE, "wooden_pickaxe", 1.15),
        (Block.IRON_ORE, "wooden_pickaxe", 7.5),
        (Block.IRON_ORE, "stone_pickaxe", 1.15),
        (Block.DIAMOND_ORE, "iron_pickaxe", 0.75),
        (Block.DIRT, "stone_shovel", 0.2),
        (Block.BEDROCK, "diamond_pickaxe", math.inf),
    ],
)
def test_breaking_times_are_minecrafts(block, tool, seconds):
    assert break_steps(block, tool) / 20 == seconds


@pytest.mark.parametrize(
    ("block", "tool", "drop"),
    [
        (Block.STONE, "stick", None),
        (Block.STONE, "wooden_pickaxe", "cobblestone"),
        (Block.IRON_ORE, "wooden_pickaxe", None),
        (Block.IRON_ORE, "stone_pickaxe", "iron_ore"),
        (Block.DIAMOND_ORE, "stone_pickaxe", None),
        (Block.DIAMOND_ORE, "iron_pickaxe", "diamond"),
    ],
)
def test_a_block_drops_only_for_a_good_enough_tool(block, tool, drop):
    world = meadow(**{tool: 1})
    world.landscape.change((X, Y + 1, Z + 1), block)
    hold(world, Key.ATTACK, break_steps(block, tool) - 1)
    assert world.landscape.block_at((X, Y + 1, Z + 1)) == block
    hold(world, Key.ATTACK)
    assert world.landscape.block_at((X, Y + 1, Z + 1)) == Block.AIR
    hold(world, 0, 15)
    assert set(world.inventory.counts()) == {tool, drop} - {None}


def test_a_block_is_put_down_ahead_but_never_inside_the_player():
    world = meadow(dirt=2)
    look_at(world, (MIDDLE[0], Y, MIDDLE[2] + 0.25))
    tap(world, Key.USE)
    assert world.inventory.held == Stack("dirt", 2)
    look_at(world, (X + 0.5, Y, Z + 2.5))
    tap(world, Key.USE)
    assert (
        world.landscape.block_at((X, Y, Z + 2)) == Block.DIRT and world.inventory.held.amount == 1
    )


def test_a_thrown_item_lands_ahead_and_can_be_fetched():
    world = meadow(carrot=1)
    tap(world, Key.DROP)
    hold(world, 0, 60)
    assert not world.inventory.counts()
    hold(world, Key.FORWARD, 15)
    assert world.inventory.counts() == {"carrot": 1}
