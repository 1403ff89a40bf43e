import json
from dataclasses import replace

import numpy as np
import pytest

from worlds.actions import BIT, KEYS, Action
from worlds.guests.crashes import Crashed
from worlds.minerl.launching import minerl_game
from worlds.playthrough import Ending
from worlds.tasks import TASKS

CAVE, SHOVEL = TASKS["FindCave"], TASKS["ObtainDiamondShovel"]


def episode(task=CAVE, seed=1, esc_at=8):
    with minerl_game(task, seed) as game:
        while not game.ending:
            game.step(Action(BIT["ESC"] if game.steps + 1 == esc_at else BIT["forward"], 0.0, 1.5))
        return game.playthrough([])


def test_the_tasks_are_minerls_five_with_its_limits_and_keys(shared_data):
    envs = json.loads((shared_data / "minerl/spaces.json").read_text())["envs"]
    ours = {task.minerl_id: task for task in TASKS.values() if "minerl" in task.playable_in}
    assert ours.keys() == envs.keys()
    for env_id, env in envs.items():
        assert ours[env_id].max_steps == env["max_episode_steps"]
        assert set(env["action_space"]["keys"]) == {*KEYS, "camera"}


def test_frames_arrive_upright_and_contiguous_and_every_key_is_one_java_can_parse(minerl):
    with minerl_game(CAVE, np.int64(7)) as game:
        frame = game.observation["pov"]
        assert frame.shape == (360, 640, 3) and frame.dtype == np.uint8
        assert frame.flags.c_contiguous and frame.flags.writeable
        assert (frame[-22:, 229:251] == 255).all()  # the hotbar is at the bottom
        game.step(Action(sum(BIT.values())))
    assert game.ending == Ending.FINISHED


def test_death_is_told_from_the_time_limit_and_from_esc(minerl):
    minerl.plan("death", limit=4)
    assert episode(replace(CAVE, max_steps=4)).ending == Ending.TIME_LIMIT
    minerl.plan("", "death")
    died = episode()
    assert (died.ending, len(died.actions), died.verdict) == (Ending.DEATH, 5, None)
    assert episode(esc_at=3).ending == Ending.FINISHED


def test_the_shovel_task_ignores_esc_and_every_episode_gets_all_its_steps(minerl):
    minerl.plan(limit=12, finds={"birch_log": 2, "stick": 10})
    for seed in (1, 2):
        played = episode(replace(SHOVEL, max_steps=12), seed)
        assert (played.ending, len(played.actions)) == (Ending.TIME_LIMIT, 12)
        assert played.milestones == {"log": 1, "stick": 9}
        assert (played.verdict.success, played.verdict.scores.sum()) == (False, 5)
    assert len(minerl.seen("launch")) == 1


def test_a_crash_on_the_shovel_task_pays_nothing_and_a_real_shovel_does(minerl):
    minerl.plan("java_dies", finds={"diamond_shovel": 6})
    with pytest.raises(Crashed, match="the game stopped answering"):
        episode(SHOVEL)
    played = episode(SHOVEL)
    assert (played.ending, played.verdict.success) == (Ending.GOAL, True)
    assert played.verdict.measures == {"reward": 2048}
