import numpy as np
import pytest
import torch

import worlds
from agent.explaining import GRID, explain_agent, explain_team
from agent.hierarchy import Agent
from agent.manifest import PRESETS, Manifest
from agent.outside.team import Team
from agent.tables import Table
from worlds.actions import ACTION_DTYPE
from worlds.conditions import Conditions
from worlds.playthrough import OptionSpan
from worlds.tasks import TASKS

TASK = TASKS["FindCave"]


def test_the_map_marks_the_one_place_that_a_planner_reads_and_which_way():
    team = Team.untuned(["a", "b"], TASK, "voxel", "")
    team.weights[-3 * 8 * 8 :].reshape(8, 8, 3, -1)[1, 6, :, 0] = 1  # light at the top right
    view = np.full((64, 64, 3), 60, np.uint8)
    view[8:16, 48:56] = view[48:56, 8:16] = 255
    liked, other = (
        explain_team(team, TASK, [OptionSpan(0, f"outside:{name}")], view).saliency for name in "ab"
    )
    row, column = np.unravel_index(liked.argmax(), (GRID, GRID))
    assert (row // 2, column // 2) == (1, 6) and liked.max() > 0.5 and other.min() < -0.5
    assert abs(liked[GRID // 2 :]).max() < 1e-3


def test_attention_is_given_token_by_token_and_a_forced_choice_has_no_map(tiny_checkpoint):
    agent = Agent.load(tiny_checkpoint)
    torch.nn.init.zeros_(agent.planner.transformer.layers[0].self_attn.in_proj_weight)
    agent.planner.offered[:, 1] = False
    spans = [OptionSpan(start, "explore", manner=(0, 0)) for start in (0, 8)]
    frames = np.random.default_rng(0).integers(0, 256, (9, 64, 64, 3), np.uint8)
    actions = np.zeros(9, ACTION_DTYPE)
    explained = explain_agent(agent, TASK, spans, actions, frames.__getitem__, None)
    assert {row["token"]: row["shares"] for row in explained.attention} == {
        "the view and the present state": [0.1],
        "the task": [0.1],
        "1 back: explore": [0.1],
        "places still empty": [0.7],
    }
    assert explained.chances["explore"] == pytest.approx(1) and not explained.saliency.any()


def test_a_decision_is_rebuilt_with_the_menus_that_the_agent_believed_it_saw():
    torch.manual_seed(0)
    task, options = TASKS["Treechop"], ("chop", "walk", "finish")
    agent = Agent(Manifest("voxel", (task.name,), options, PRESETS["tiny"], items=("iron_axe",)))
    agent.planner.offered[:, 2] = False
    agent.motor.belongings.tally.menu_shown.linear.bias.data[1] = 1  # it always sees one
    table = Table(agent.eval(), task, iter([1]), 1, conditions=Conditions(steps=90))
    [play] = table.advance(90)
    played = play.playthrough

    def frames_at(steps):
        return worlds.replay(task.name, 1, played.actions, (64, 64), steps)

    carried = {"iron_axe": 1}
    explained = explain_agent(agent, task, played.options, played.actions, frames_at, carried)
    assert played.options[-1].start > 64
    recorded = played.options[-1].probabilities
    assert explained.chances["chop"] == pytest.approx(recorded["chop"], abs=1e-4)
