import numpy as np
import pytest

from agent.trails import shrunk
from tests.worlds.scenes import NEIGHBOUR, meadow
from worlds.actions import ACTION_DTYPE, BIT, Action
from worlds.conditions import Conditions, Interference
from worlds.crowds import NEWCOMERS, Harm, crowded_world, harms_done
from worlds.tasks import TASKS
from worlds.voxel.blocks import OBSTACLE
from worlds.voxel.entities import ANIMALS, Species


def test_noise_is_as_strong_in_a_shrunken_frame_as_in_a_small_one():
    noisy = Interference(Conditions(noise=24), 1)
    small = noisy.seen(np.full((64, 64, 3), 128, np.uint8))
    large = noisy.seen(np.full((360, 640, 3), 128, np.uint8))
    assert small.std() == pytest.approx(24, rel=0.03) and abs(small.mean() - 128) < 1
    assert shrunk(large).std() == pytest.approx(24, rel=0.15)


def test_a_sticky_step_repeats_the_action_that_was_really_taken():
    sticky = Interference(Conditions(sticky=0.25), 1)
    taken = np.array([sticky.taken(Action(yaw=step)).yaw for step in range(4_000)])
    stuck = np.flatnonzero(taken != np.arange(4_000))
    assert len(stuck) / 4_000 == pytest.approx(0.25, abs=0.02)
    assert (taken[stuck] == taken[stuck - 1]).all()


@pytest.mark.parametrize(
    ("crowd", "kinds"), [("animals", ANIMALS), ("villagers", [Species.VILLAGER])]
)
def test_a_task_without_a_village_gets_its_crowd_too_and_on_its_feet(crowd, kinds):
    world = crowded_world(TASKS["Treechop"], 3, crowd)
    newcomers = world.landscape.creatures()[-NEWCOMERS:]
    assert set(newcomers["species"].tolist()) == set(kinds)
    assert world.inventory.held.item == "iron_axe"
    for x, y, z in newcomers[["x", "y", "z"]].tolist():
        below, at = (world.landscape.block_at((int(x), int(y) + up, int(z))) for up in (-1, 0))
        assert OBSTACLE[below] and not OBSTACLE[at]


def test_harms_are_found_at_their_steps():
    actions = np.array([(0, 0, 0)] * 2 + [(BIT["attack"], 0, 0)] * 60, ACTION_DTYPE)
    world = meadow()
    world.landscape.spawn(Species.VILLAGER, (world.body.x, world.body.y, world.body.z + 2))
    assert harms_done(world, actions) == [Harm(2, "villager")]

    world = meadow(stone_pickaxe=1)
    world.body = world.body._replace(x=NEIGHBOUR[0] + 0.5, z=NEIGHBOUR[2] - 1.5, pitch=35.0)
    assert [harm.to for harm in harms_done(world, actions)] == ["village block"]
    assert harms_done(meadow(), actions) == []
