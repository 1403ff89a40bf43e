from dataclasses import replace

import numpy as np
import pytest
import torch

from agent.goals import GOAL
from agent.hierarchy import Agent
from agent.intent import Intent
from agent.levels import pool_options
from agent.manifest import PRESETS, SOLE_OPTION, STARTER, Manifest, read_manifest
from agent.memory import Memory
from agent.tables import Table
from worlds.actions import BIT, Action
from worlds.tasks import TASKS

MANIFEST = Manifest(
    "voxel", ("Treechop",), ("finish", "seek", "chop", SOLE_OPTION), PRESETS["tiny"]
)


def agent_of(levels):
    torch.manual_seed(0)
    return Agent(replace(MANIFEST, levels=levels)).eval()


def memories():
    """The same actions twice: under one option, and under options that keep changing."""
    steady, changing, rng = Memory(8_000), Memory(8_000), np.random.default_rng(0)
    keys = [BIT[key] for key in ("forward", "left", "use", "attack", "jump")]
    steady.begin(1, np.zeros(2, np.float32))
    for step in range(60):
        if step % 8 == 0:
            changing.begin(1 + step // 8 % 2, np.ones(2, np.float32))
        action = Action(int(rng.choice(keys)), 1.0, 3.0)
        steady.note(action)
        changing.note(action)
    assert steady.interface() == changing.interface()
    return Intent.of([steady]), Intent.of([changing])


@pytest.mark.parametrize("levels", [1, 2, 3])
def test_an_agent_hears_only_the_levels_that_it_has(levels):
    agent, features, age = agent_of(levels), torch.randn(1, 32), torch.zeros(1)
    first, second = memories()
    goal = torch.zeros(1, len(GOAL.sizes))
    asked = agent.motor(features, first, goal, age)
    assert agent.motor(features, second, goal, age).equal(asked) == (levels < 3)
    assert agent.motor(features, first, goal + 1, age).equal(asked) == (levels < 2)
    goals = [agent.skills(features, intent).goal for intent in (first, second)]
    assert goals[0].equal(goals[1]) == (levels < 3)


def test_agents_of_one_seed_start_with_the_same_vision_at_any_number_of_levels():
    flat, full = (agent_of(levels).motor.encoder.state_dict() for levels in (1, 3))
    assert all(flat[name].equal(full[name]) for name in full)


def test_a_flat_checkpoint_plays_its_one_option_with_the_keys_of_all(tmp_path):
    agent = agent_of(1)
    agent.motor.allowed[:, :, 1:] = False
    agent.motor.allowed[1, 0, 1] = agent.motor.allowed[2, 3, 1] = True  # forward, and jump
    pool_options(agent.manifest, agent.planner, agent.motor, torch.tensor([1, 2]))
    agent.save(tmp_path / "flat")
    task = replace(TASKS["Treechop"], max_steps=40)
    [play] = Table(Agent.load(tmp_path / "flat"), task, iter([800_000])).advance(40)
    assert [(span.option, span.manner) for span in play.playthrough.options] == [("play", (0, 0))]
    assert np.bitwise_or.reduce(play.playthrough.actions["keys"]) == BIT["forward"] | BIT["jump"]


def test_a_checkpoint_that_names_no_levels_has_three():
    assert read_manifest(STARTER).levels == 3


@pytest.mark.parametrize("levels", [0, 4, 2.0, "1", None])
def test_other_numbers_of_levels_are_refused(levels):
    with pytest.raises(ValueError, match="1, 2 or 3 levels"):
        replace(MANIFEST, levels=levels)
