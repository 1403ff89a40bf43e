import ast
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import worlds
from agent.outside.player import _read_action
from agent.outside.registry import outside_policies
from agent.playing import play
from worlds.actions import BIT, Action
from worlds.errors import UserError
from worlds.guests.crashes import Crashed
from worlds.playthrough import Ending

ROOT = Path(__file__).parents[3]


def test_the_example_plays_and_its_episode_replays(register, monkeypatch):
    monkeypatch.setenv("ARENA_POLICIES", str(ROOT / "examples/policies.toml"))
    wanderer = replace(outside_policies()["wanderer"], options={"patience": 12})
    frames = []
    [played] = play("FindCave", [3], wanderer, on_frame=frames.append)
    assert played.ending == Ending.FINISHED and len(played.actions) == 12
    assert played.verdict.success is False and "wanderer" not in sys.modules
    again = [frame.copy() for frame in worlds.replay("FindCave", 3, played.actions)]
    assert np.array_equal(frames, again) and not np.array_equal(frames[0], frames[-1])


def test_a_policy_is_loaded_once_and_reset_for_each_episode(register):
    policy = register(
        """
        print("printing is harmless")
        assert self.task == "FindCave" and observation.keys() == {"pov"}
        return {"ESC": self.steps == self.seed, "camera": np.array([[0, os.getpid() % 180]])}
        """
    )
    first, second = play("MineRLBasaltFindCave-v0", [2, 3], policy)
    assert (len(first.actions), len(second.actions)) == (2, 3)
    assert first.actions["yaw"][0] == second.actions["yaw"][0]


def test_a_policy_sees_the_inventory_as_minerl_gives_it(register, minerl):
    minerl.plan(finds={"oak_log": 1, "diamond_shovel": 2})
    policy = register(
        """
        counts = observation["inventory"]
        assert len(counts) == 976 and counts["oak_log"].shape == ()
        return {"attack": counts["oak_log"]}
        """,
        'python = "minerl"',
    )
    [played] = play("ObtainDiamondShovel", [1], policy, world="minerl")
    assert played.actions["keys"].tolist() == [0, BIT["attack"]]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("1 / 0", "failed in act: ZeroDivisionError: division by zero"),
        ("os._exit(1)", "died during act"),
        ("time.sleep(600)", "hung: no answer to act within 2 s"),
    ],
)
def test_a_policy_that_fails_once_is_played_again(register, fault, cause):
    policy = register(
        f"""
        if self.steps == 2 and not os.path.exists("failed"):
            os.mkdir("failed")
            {fault}
        return {{"ESC": self.steps == 3}}
        """,
        'worlds = ["voxel"]' + "\nact_seconds = 2" * ("sleep" in fault),
    )
    crashes = []
    [played] = play("FindCave", [1], policy, on_crash=crashes.append)
    assert len(played.actions) == 3
    assert [crash.cause.rstrip(".") for crash in crashes] == [f"The policy 'mine' {cause}"]


def test_a_seed_is_never_lost_in_silence(register):
    with pytest.raises(Crashed, match=r"All 3 tries crashed\. .*KeyError: 'compass'"):
        next(play("FindCave", [4], register("observation['compass']")))


def test_an_authors_mistake_is_one_line_and_is_not_retried(register):
    policy, crashes = register("return {'craft': 'torch'}"), []
    for broken, message in [
        (policy, "gave a bad action: MineRL has no key 'craft'"),
        (replace(policy, factory="nowhere:Mine"), "No module named 'nowhere'"),
        (replace(policy, python="/no/python"), "which is no program"),
        (replace(policy, worlds=("minerl",)), "made for minerl, not voxel"),
    ]:
        with pytest.raises(UserError, match=message):
            next(play("FindCave", [1], broken, on_crash=crashes.append))
    assert crashes == []


def test_actions_may_come_in_any_form_that_minerl_users_send():
    answer = {"forward": [0], "jump": [1], "use": True, "attack": 1.0, "camera": [[-200, 2.5]]}
    assert _read_action(answer) == Action(BIT["jump"] | BIT["use"] | BIT["attack"], -180, 2.5)


@pytest.mark.parametrize(
    "answer",
    [
        "NoneType",
        {"jump": 0.5},
        {"jump": "1"},
        {"jump": None},
        {"jump": [0, 1]},
        {"camera": 3},
        {"camera": [0, float("nan")]},
        {"camera": ["0", "1"]},
        {"camera": [[0], [1, 2]]},
    ],
)
def test_an_action_that_is_not_minerls_is_refused(answer):
    with pytest.raises(ValueError):
        _read_action(answer)


@pytest.mark.parametrize(
    "path",
    [
        "worlds/guests/wire.py",
        "worlds/minerl/service.py",
        "agent/outside/service.py",
        "agent/outside/adapters/openai_vpt.py",
        "examples/wanderer.py",
    ],
)
def test_what_runs_in_another_interpreter_is_old_python_and_needs_nothing_of_ours(path):
    nodes = list(ast.walk(ast.parse((ROOT / path).read_text(), feature_version=(3, 8))))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    packages = {name.partition(".")[0] for name in imported}
    assert "__future__" in packages
    assert packages - sys.stdlib_module_names <= {"numpy", "gym", "torch"}
