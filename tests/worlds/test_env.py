import hashlib
import json
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import worlds
from agent.playing import play
from worlds.errors import UserError
from worlds.tasks import TASKS
from worlds.voxel.art.atlas import TEXTURE_PACKS
from worlds.voxel.items import ITEM_NAMES
from worlds.voxel.looks import INTERFACES
from worlds.voxel.scenarios import SCENARIOS

SMALL = (64, 64)


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")  # MineRL's camera is in degrees
@pytest.mark.parametrize("task", TASKS)
def test_gymnasium_accepts_every_task(task):
    check_env(worlds.make(task, SMALL), skip_render_check=True)


def describe(space):
    if isinstance(space, gymnasium.spaces.Dict):
        return {"type": "Dict", "keys": {key: describe(each) for key, each in space.items()}}
    if isinstance(space, gymnasium.spaces.Discrete):
        return {"type": "Discrete", "n": space.n, "dtype": str(space.dtype)}
    bounds = {"low": space.low.min(), "high": space.high.max()}
    return {"type": "Box", "shape": list(space.shape), "dtype": str(space.dtype), **bounds}


def test_spaces_limits_inventories_and_rewards_are_minerls(shared_data):
    real = json.loads((shared_data / "minerl/spaces.json").read_text())["envs"]
    assert len(real) == 5
    for minerl_id, theirs in real.items():
        env = worlds.make(minerl_id)
        task = next(spec for spec in TASKS.values() if spec.minerl_id == minerl_id)
        if inventory := theirs["observation_space"]["keys"].get("inventory"):
            inventory["keys"] = {item: inventory["keys"][item] for item in ITEM_NAMES}
        assert describe(env.action_space) == theirs["action_space"]
        assert describe(env.observation_space) == theirs["observation_space"]
        assert task.max_steps == theirs["max_episode_steps"]
        kit = [{"type": item, "quantity": n} for item, n in SCENARIOS[task.name].kit]
        assert kit == theirs["starting_inventory_in_slot_order"]
        assert SCENARIOS[task.name].village == theirs["spawn_in_village"]
        rewards = [{"any_of": list(each.items), "reward": each.reward} for each in task.milestones]
        assert rewards == theirs.get("rewards_once_each", [])


DIGEST = """
import hashlib, sys, numpy, worlds
for task in sys.argv[2:]:
    actions = numpy.load(f"{sys.argv[1]}/{task}.npy")
    frames = worlds.replay(task, 3, actions, (64, 64), numpy.arange(0, len(actions), 7))
    print(hashlib.sha256(b"".join(frame.tobytes() for frame in frames)).hexdigest())
"""


def test_seed_and_actions_replay_to_the_same_frames_in_another_process(tmp_path):
    tasks, digests = ["MakeWaterfall", "CreateVillageAnimalPen", "ObtainIronIngot"], []
    for task in tasks:
        [played] = play(task, [3], "teacher")
        actions = played.actions[:900]
        np.save(tmp_path / task, actions)
        seen = [frame.tobytes() for frame in worlds.replay(task, 3, actions, SMALL)]
        digests.append(hashlib.sha256(b"".join(seen[::7])).hexdigest())
    command = [sys.executable, "-c", DIGEST, tmp_path, *tasks]
    assert subprocess.check_output(command, text=True).split() == digests


def test_escape_ends_a_basalt_task_but_not_a_rewarded_one():
    for task, ends in (("FindCave", True), ("ObtainDiamondShovel", False)):
        env = worlds.make(task, SMALL)
        env.reset(seed=1)
        assert env.step({"ESC": 1})[2:4] == (ends, False)


def test_the_time_limit_truncates_and_a_step_after_it_is_refused():
    env = worlds.make("FindCave", (8, 8))
    env.reset(seed=1)
    *_, terminated, truncated, info = [env.step({}) for _ in range(3_600)][-1]
    assert (terminated, truncated, info["ending"]) == (False, True, "time_limit")
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step({})


def test_a_camera_move_that_is_not_a_number_is_refused():
    env = worlds.make("FindCave", SMALL)
    env.reset(seed=1)
    with pytest.raises(UserError, match="not a number"):
        env.step({"camera": (float("nan"), 0)})


def test_every_look_gives_other_frames():
    def view(**look):
        return worlds.make("BuildVillageHouse", (160, 90), **look).reset(seed=2)[0]["pov"].tobytes()

    views = [view(texture_pack=pack) for pack in TEXTURE_PACKS]
    views += [view(interface=name) for name in INTERFACES if name != "standard"]
    assert len(set(views)) == len(views)
    with pytest.raises(UserError, match="There are: classic"):
        view(texture_pack="neon")


@pytest.mark.parametrize("size", [(0, 64), (64, -1), (64,), (20_000, 20_000), (64.0, 64)])
def test_an_impossible_frame_size_is_refused(size):
    with pytest.raises(UserError, match="frame"):
        worlds.make("FindCave", size)
