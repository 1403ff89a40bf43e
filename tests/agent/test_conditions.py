from dataclasses import replace

import numpy as np
import pytest

from agent.hierarchy import Agent
from agent.manifest import STARTER
from agent.playing import play
from agent.tables import Table
from worlds.conditions import Conditions
from worlds.tasks import TASKS
from worlds.voxel.looks import Look

BRIEF = Conditions(steps=12)
CHANGES = [{"look": Look("autumn")}, {"look": Look(interface="bare")}, {"noise": 8}]


def test_the_agent_is_given_the_frames_of_the_conditions():
    agent = Agent.load(STARTER)

    def first_frame(conditions):
        table = Table(agent, TASKS["FindCave"], iter([3]), 1, 1, conditions=conditions)
        return table.advance(1)[0].glimpses[0].tobytes()

    frames = {first_frame(Conditions(steps=1, **change)) for change in [{}, {}, *CHANGES]}
    assert len(frames) == 1 + len(CHANGES)


@pytest.mark.slow
def test_so_is_an_outside_policy(register):
    policy = register("return {'camera': [0, observation['pov'].std() / 10]}")
    turns = {
        next(play("FindCave", [3], policy, conditions=replace(BRIEF, **change))).actions["yaw"][0]
        for change in [{}, {}, *CHANGES]
    }
    assert len(turns) == 1 + len(CHANGES)


@pytest.mark.parametrize("player", [STARTER, "coach"])
def test_a_spectator_sees_every_step_and_changes_nothing(player):
    seen = []

    def spectate(sight):
        seen.append((sight.game.steps, sight.option.option, sight.frame().shape))

    [alone] = play("FindCave", [3], player, conditions=BRIEF)
    [watched] = play("FindCave", [3], player, conditions=BRIEF, on_step=spectate)
    assert np.array_equal(alone.actions, watched.actions)
    assert [step for step, *_ in seen] == list(range(1, 13))
    assert seen[-1][1:] == (alone.options[-1].option, (360, 640, 3))

    [stuck] = play("FindCave", [3], player, conditions=replace(BRIEF, sticky=1))
    assert alone.actions["keys"].any() and not stuck.actions["keys"].any()
