import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import worlds
from agent.acting import Mind, act
from agent.belongings import Belongings, carried
from agent.choices import Choices, draw
from agent.controls import CONTROL_SIZES, to_actions, to_controls
from agent.goals import GOAL, achieved_goals
from agent.hierarchy import Agent
from agent.manifest import FORMAT, PRESETS, STARTER, Manifest, metadata_of, read_manifest
from agent.memory import LONGEST_OPTION, TICK
from agent.playing import play
from agent.stored import read_agents
from agent.tables import Table
from training.algorithms.rewarded.objective import until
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
    assert STARTER.stat().st_size < 25e6
    assert read_manifest(STARTER).made_by.startswith("pretrain ")


def test_the_starter_knows_every_task_and_crafts_a_pickaxe():
    assert all(task in read_manifest(STARTER, task).tasks for task in TASKS)
    goal = until(TASKS["ObtainIronIngot"], "wooden_pickaxe", 1_600)
    assert sum(each.verdict.success for each in play(goal, range(1, 5), STARTER)) >= 2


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


BLINDFOLDED = """
import sys
import numpy as np

for hidden in ("worlds.voxel", "worlds.judges", "worlds.coaches", "worlds.teachers"):
    sys.modules[hidden] = None  # importing it now fails

from agent.acting import Mind, act
from agent.hierarchy import Agent
from agent.manifest import STARTER
from worlds.actions import ACTION_DTYPE
from worlds.tasks import TASKS

agent = Agent.load(STARTER)
mind = Mind(agent, TASKS[sys.argv[1]], int(sys.argv[2]))
actions = [act(agent, [mind], frame[None], [None])[0] for frame in np.load(sys.argv[3])]
np.save(sys.argv[4], np.array(actions, ACTION_DTYPE))
"""


def test_the_actions_are_the_same_in_a_process_that_has_only_the_frames(tmp_path):
    task, steps = "BuildVillageHouse", 400
    table = Table(Agent.load(STARTER), TASKS[task], iter([3]), 1)
    played = []
    table.before_step = lambda game: played.append(game)
    table.advance(steps)
    actions = played[0]._actions[:steps]
    frames = [frame.copy() for frame in worlds.replay(task, 3, actions, AGENT_SIZE)]
    np.save(tmp_path / "frames.npy", frames)
    files = (tmp_path / "frames.npy", tmp_path / "actions.npy")
    command = [sys.executable, "-c", BLINDFOLDED, task, "3", *files]
    subprocess.run(command, cwd=STARTER.parents[1], check=True)
    assert np.load(tmp_path / "actions.npy").tolist() == actions.tolist()
    assert (actions["keys"] & BIT["use"] != 0).sum() > 10


def test_an_option_never_presses_a_key_that_it_does_not_allow():
    torch.manual_seed(0)
    agent = Agent(Manifest("voxel", ("FindCave",), ("finish", "walk"), PRESETS["tiny"])).eval()
    agent.planner.offered[0, 0] = False
    agent.motor.allowed[1, 1:-2, 1:] = False
    mind, frames = Mind(agent, TASKS["FindCave"], 1), np.zeros((1, 64, 64, 3), np.uint8)
    pressed = {act(agent, [mind], frames, [None])[0].keys for _ in range(60)}
    assert pressed == {0, BIT["forward"], BIT["back"]}


def test_what_is_carried_reaches_the_features_and_padding_does_not():
    torch.manual_seed(0)
    items, belongings = ("log", "stick"), Belongings(8, 2)

    def fused(inventory, junk=0):
        held = torch.from_numpy(carried(inventory, items))[None]
        held[0, -1, 1] = junk
        return belongings(torch.ones(1, 8), torch.zeros(1, 4), held).tolist()

    assert fused(None) == fused({"log": 0, "unknown": 3}) == fused(None, junk=9)
    assert len({str(fused(each)) for each in (None, {"log": 1}, {"log": 9}, {"stick": 1})}) == 4


def test_an_extended_agent_plays_the_tasks_that_it_keeps_as_before():
    agent = Agent.load(STARTER)
    old = agent.manifest
    wider = {"options": (*old.options, "chop"), "items": ("log",)}
    grown = agent.extended(replace(old, tasks=("Treechop", "MakeWaterfall"), **wider)).eval()
    grown.planner.offered[1, :-1] = agent.planner.offered[agent.task_index("MakeWaterfall")]
    frames = np.random.default_rng(0).integers(256, size=(30, 1, 64, 64, 3), dtype=np.uint8)

    def played(player):
        mind = Mind(player, TASKS["MakeWaterfall"], 1)
        actions = [act(player, [mind], frame, [None]) for frame in frames]
        return actions, [decision.span for decision in mind.decisions]

    assert played(grown) == played(agent)


def test_each_task_is_played_by_the_last_agent_that_learned_it(tmp_path):
    path, sizes = tmp_path / "agents.safetensors", PRESETS["tiny"]

    def add(*tasks):
        agent = Agent(Manifest("voxel", tasks, ("finish",), sizes))
        agent.earlier = read_agents(path) if path.exists() else []
        agent.save(path)
        return agent.planner.recency.tolist()

    def playing(task):
        return Agent.load(path, task).planner.recency.tolist()

    first, second = add("FindCave", "Treechop"), add("Treechop")
    assert (playing("FindCave"), playing("Treechop")) == (first, second)
    whole = path.read_bytes()
    for task in ("FindCave", "Treechop"):
        Agent.load(path, task).save(path)
        assert path.read_bytes() == whole
    third = add("FindCave")
    assert (playing("FindCave"), playing("Treechop")) == (third, second)
    assert len(read_agents(path)) == 2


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
    elif fault == "stray agent":
        tensors["planner.recency#1"] = torch.zeros(1)
    elif fault == "bfloat16":
        tensors["planner.recency"] = tensors["planner.recency"].bfloat16()
    elif fault == "two worlds":
        manifest["later"] = [manifest | {"world": "minerl"}]
    elif fault == "not a number":
        tensors["planner.recency"][0, 0] = float("nan")
    return tensors, {FORMAT: "[" if fault == "bad json" else json.dumps(manifest)}


@pytest.mark.parametrize(
    "fault",
    [
        *("no manifest", "bad json", "huge", "missing tensor", "not a number", "pickle"),
        *("stray agent", "bfloat16", "two worlds"),
    ],
)
def test_a_damaged_checkpoint_is_refused_in_one_line(fault, tiny_checkpoint, tmp_path):
    manifest = json.loads(metadata_of([read_manifest(tiny_checkpoint)])[FORMAT])
    tensors, metadata = damaged(load_file(tiny_checkpoint), manifest, fault)
    path = tmp_path / "agent.safetensors"
    torch.save(tensors, path) if fault == "pickle" else save_file(tensors, path, metadata)
    with pytest.raises(UserError, match=r"^That .*\.$"):
        Agent.load(path)
