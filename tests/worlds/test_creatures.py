import numpy as np
import pytest

from tests.worlds.scenes import X, Y, Z, hold, look_at, meadow, tap
from worlds.actions import Key
from worlds.voxel.blocks import Block
from worlds.voxel.entities import ANIMALS, FOODS, Species
from worlds.voxel.items import Stack


def distances(world):
    herd = world.landscape.creatures()
    return np.hypot(herd["x"] - world.body.x, herd["z"] - world.body.z)


@pytest.mark.parametrize("food", FOODS)
def test_only_the_animals_that_eat_it_follow_a_food(food):
    spots = [(-7, 0), (0, 7), (0, -7), (5, 5)]
    world = meadow(
        creatures=[(kind, *at) for kind, at in zip(ANIMALS, spots, strict=True)], **{food: 1}
    )
    hold(world, 0, 60)
    assert (distances(world) < 2.5).tolist() == [kind in FOODS[food] for kind in ANIMALS]


def test_animals_wander_but_stay_near_home():
    world = meadow(creatures=[(kind, -20, 3 * n) for n, kind in enumerate(ANIMALS)])
    start = world.landscape.creatures()
    hold(world, 0, 3_000)
    herd = world.landscape.creatures()
    assert (herd["stride"] > 10).all()
    assert (np.hypot(herd["x"] - start["x"], herd["z"] - start["z"]) < 17).all()


def test_fences_and_a_shut_gate_hold_animals_and_an_open_gate_lets_them_out():
    def pen(blocks):
        blocks[X - 2 : X + 3, Z + 3 : Z + 8, Y] = Block.OAK_FENCE
        blocks[X - 1 : X + 2, Z + 4 : Z + 7, Y] = Block.AIR
        blocks[X, Z + 3, Y] = Block.GATE_X

    world = meadow(pen, [(Species.COW, -1, 6), (Species.SHEEP, 1, 5)], wheat=1)
    hold(world, 0, 300)
    world.inventory.held = Stack()
    hold(world, 0, 2_000)
    herd = world.landscape.creatures()
    assert (abs(herd["x"] - X - 0.5) < 1.5).all() and (abs(herd["z"] - Z - 5.5) < 1.5).all()

    world.inventory.held = Stack("wheat", 1)
    look_at(world, (X + 0.5, Y + 0.5, Z + 3))
    tap(world, Key.USE)
    hold(world, Key.BACK, 12)
    hold(world, 0, 120)
    assert (world.landscape.creatures()["z"] < Z + 3).all()


def test_a_hit_lands_on_the_creature_and_not_on_the_block_behind_it():
    world = meadow(creatures=[(Species.VILLAGER, 0, 2)])
    world.landscape.change((X, Y + 1, Z + 3), Block.OAK_LEAVES)
    hold(world, Key.ATTACK)
    assert world.hands.struck == Species.VILLAGER and world.hands.target is None
    hold(world, 0, 10)
    assert world.landscape.creatures()["health"].tolist() == [19]
