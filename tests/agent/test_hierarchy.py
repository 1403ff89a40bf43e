import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import worlds
from agent.acting import Mind, act
from agent.choices import Choices, draw
from agent.controls import CONTROL_SIZES, to_actions, to_controls
from agent.goals import GOAL, achieved_goals
from agent.hierarchy import Agent
from agent.manifest import FORMAT, STARTER, read_manifest
from agent.memory import LONGEST_OPTION, TICK
from agent.playing import play
from worlds.actions import ACTION_DTYPE, BIT
from worlds.errors import UserError
from worlds.tasks import AGENT_SIZE, TASKS


@pytest.fixture(scope="module")
def starter_plays():
    return {each.seed: each for each in play("FindCave", range(1, 7), STARTER)}


def test_the_starter_is_small_has_three_levels_and_says_what_made_it():
    with safe_open(STARTER, "numpy") as file:
        levels = {name.split(".")[0] for name in file.keys()}  # noqa: SIM118
    assert levels == {"planner", "skills", "motor"}
    assert STARTER.stat().st_size < 15e6
    assert read_manifest(STARTER).made_by.startswith("pretrain ")


def test_the_starter_finds_caves(starter_plays):
    assert sum(each.verdict.success for each in starter_plays.values()) >= 3


def test_the_option_trace_has_the_planners_probabilities_and_no_option_overstays(starter_plays):
    for each in starter_plays.values():
        starts = [span.start for span in each.options]
        assert starts[0] == 0 and all(start % TICK == 0 for start in starts)
        assert np.diff([*starts, len(each.actions)]).max() <= LONGEST_OPTION
        assert all(
            sum(s.probabilities.values()) == pytest.approx(1, abs=1e-3) for s in each.options
        )
        assert (each.options[-1].option == "finish") == (each.ending == "finished")


def test_alone_and_given_only_frames_the_agent_does_what_it_did_in_a_batch(starter_plays):
    played = min(starter_plays.values(), key=lambda each: len(each.actions))
    agent = Agent.load(STARTER)
    mind = Mind(agent, TASKS["FindCave"], played.seed)
    frames = worlds.replay("FindCave", played.seed, played.actions, AGENT_SIZE)
    again = [tuple(act(agent, [mind], frame[None])[0]) for frame in frames]
    assert again == played.actions.tolist()


@given(st.tuples(*(st.integers(0, size - 1) for size in CONTROL_SIZES)))
def test_controls_survive_the_trip_through_an_action(controls):
    assert to_controls(to_actions(np.array([controls]))).tolist() == [list(controls)]


def test_the_mouse_bins_are_vpts():
    controls = np.zeros((6, len(CONTROL_SIZES)), int)
    controls[:, -1] = range(5, 11)
    assert to_actions(controls)["yaw"] == pytest.approx(
        [0, 0.615, 1.609, 3.215, 5.809, 10], abs=1e-3
    )


def test_a_goal_is_what_the_next_half_second_achieved():
    actions = np.zeros(20, ACTION_DTYPE)
    actions["keys"][5:], actions["yaw"][:10] = BIT["forward"], -10
    goals = achieved_goals(actions)
    assert goals[[0, 10, 19], 0].tolist() == [0.5, 1, 1]
    assert goals[[0, 10], 3].tolist() == [-1, 0]
    assert np.abs(GOAL.vectors(GOAL.bins(goals)) - goals).max() <= 1 / 6 + 1e-6


def test_draws_follow_the_chances_and_never_land_on_padding():
    torch.manual_seed(0)
    with torch.no_grad():
        choices = Choices(1, (2, 5))(torch.ones(1, 1))
    dice = np.linspace(0, 1, 2_000, endpoint=False)[:, None].repeat(2, axis=1)
    values = draw(choices.expand(2_000, -1, -1), dice)
    for head in range(2):
        shares = np.bincount(values[:, head], minlength=5) / 2_000
        assert shares == pytest.approx(choices[0, head].exp().numpy(), abs=1e-3)


def damaged(tensors, manifest, fault):
    if fault == "no manifest":
        return tensors, None
    if fault == "huge":
        manifest["sizes"]["features"] = 10**9
    elif fault == "missing tensor":
        del tensors["planner.recency"]
    elif fault == "not a number":
        tensors["planner.recency"][0, 0] = float("nan")
    return tensors, {FORMAT: "[" if fault == "bad json" else json.dumps(manifest)}


@pytest.mark.parametrize(
    "fault", ["no manifest", "bad json", "huge", "missing tensor", "not a number", "pickle"]
)
def test_a_damaged_checkpoint_is_refused_in_one_line(fault, tiny_checkpoint, tmp_path):
    manifest = json.loads(read_manifest(tiny_checkpoint).metadata()[FORMAT])
    tensors, metadata = damaged(load_file(tiny_checkpoint), manifest, fault)
    path = tmp_path / "agent.safetensors"
    torch.save(tensors, path) if fault == "pickle" else save_file(tensors, path, metadata)
    with pytest.raises(UserError, match=r"^That .*\.$"):
        Agent.load(path)
