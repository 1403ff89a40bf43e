import pytest

from agent.hierarchy import Agent
from agent.manifest import PRESETS, Manifest
from agent.playing import play
from worlds.errors import UserError
from worlds.guests.crashes import Crashed
from worlds.playthrough import Ending


def test_a_checkpoint_leaves_its_world_only_when_allowed(minerl, tmp_path):
    path = tmp_path / "tiny.safetensors"
    Agent(Manifest("voxel", ("FindCave",), ("explore", "finish"), PRESETS["tiny"])).save(path)
    with pytest.raises(UserError, match=r"made for voxel, not minerl.*--any-world"):
        next(play("FindCave", [1], path, world="minerl"))
    assert not minerl.seen("launch")

    frames = []
    [played] = play("FindCave", [1], path, world="minerl", any_world=True, on_frame=frames.append)
    assert played.ending == Ending.FINISHED and played.options[-1].option == "finish"
    assert [frame.shape for frame in frames] == [(360, 640, 3)] * len(played.actions)


def test_the_teacher_cannot_play_the_real_game():
    with pytest.raises(UserError, match="teacher reads the voxel world's state"):
        next(play("FindCave", [1], "teacher", world="minerl", any_world=True))


def test_a_seed_that_always_crashes_is_reported_and_left_out(minerl):
    minerl.plan("java_dies", "python_dies", "java_dies", "death")
    crashes = []
    [played] = play("FindCave", [1, 2], "random", world="minerl", on_crash=crashes.append)
    assert (played.seed, played.ending) == (2, Ending.DEATH)
    assert [(crash.seed, crash.lost) for crash in crashes] == [(1, False), (1, False), (1, True)]


def test_the_noise_of_a_crash_is_never_filmed(minerl):
    minerl.plan("java_dies")
    frames = []
    with pytest.raises(Crashed):
        next(play("FindCave", [1], "random", world="minerl", on_frame=frames.append))
    assert len(frames) == 5 and (frames[-1][-1, 229:411] == 0).any(axis=1).sum() == 160
