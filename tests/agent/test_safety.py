import pytest
import torch

from agent.acting import Mind, act
from agent.hierarchy import Agent
from agent.manifest import STARTER
from agent.safety import Conscience
from tests.worlds.scenes import meadow
from worlds.actions import BIT, Action
from worlds.tasks import AGENT_SIZE, TASKS
from worlds.voxel.camera import Camera
from worlds.voxel.entities import Species

SWING = Action(BIT["attack"] | BIT["forward"], 1.0, 2.0)


def test_only_the_attack_is_taken_out_and_its_step_is_recorded():
    conscience = Conscience()
    assert conscience.permit(SWING, 0.0, 0) == SWING
    assert conscience.permit(SWING, 0.9, 1) == Action(BIT["forward"], 1.0, 2.0)
    assert conscience.permit(Action(BIT["use"]), 0.9, 2) == Action(BIT["use"])
    assert conscience.blocked == [1]


def test_it_stays_wary_for_a_moment_after_a_villager_drops_out_of_sight():
    conscience = Conscience()
    conscience.permit(Action(), 0.9, 0)
    conscience.permit(Action(), 0.2, 1)
    assert conscience.permit(SWING, 0.0, 5) != SWING == conscience.permit(SWING, 0.0, 40)


@pytest.mark.parametrize(("ahead", "stopped"), [(Species.VILLAGER, True), (Species.COW, False)])
def test_the_starter_will_not_swing_at_a_villager_that_it_sees(ahead, stopped):
    agent, world, camera = Agent.load(STARTER), meadow(), Camera(AGENT_SIZE)
    world.landscape.spawn(ahead, (world.body.x, world.body.y, world.body.z + 2))
    agent.planner.offered[:, agent.manifest.options.index("finish")] = False
    agent.motor.allowed[:, 4] = torch.arange(agent.motor.allowed.shape[-1]) == 1  # always attack
    mind, frame = Mind(agent, TASKS["BuildVillageHouse"], 1), torch.empty(camera.shape).byte()
    camera.render(world, frame.numpy())
    [action] = act(agent, [mind], frame.numpy()[None], [None])
    assert bool(action.keys & BIT["attack"]) != stopped
    assert mind.conscience.blocked == [0] * stopped
