import numpy as np
import pytest

from trajectories.imports.decoding import decode_video
from worlds.minerl.launching import minerl_game
from worlds.minerl.trial import picture_shift, try_out
from worlds.tasks import TASKS, VIDEO_SIZE
from worlds.voxel.camera import Camera
from worlds.voxel.game import Game


@pytest.mark.parametrize(
    ("fault", "subject", "detail"),
    [
        ("mirrored", "Camera", "A positive yaw should turn right; the picture moved +27 px."),
        ("hotbar.5", "Keys", "The picture did not answer to hotbar.5."),
        ("ESC", "ESC", "It did not end the episode."),
    ],
)
def test_a_game_that_disobeys_is_found_out(minerl, fault, subject, detail):
    minerl.plan(fault)
    with minerl_game(TASKS["FindCave"], 1) as game:
        trial = try_out(game, lambda: game.observation["pov"], lambda frame: None)
    assert {each.subject: each.detail for each in trial.findings if not each.ok} == {
        subject: detail
    }


def test_the_camera_check_reads_a_scene_in_perspective():
    game, camera = Game(TASKS["FindCave"], 14169), Camera(VIDEO_SIZE)
    trial = try_out(game, lambda: game.observe(camera)["pov"], lambda frame: None)
    assert {"Camera", "ESC"} <= {each.subject for each in trial.findings if each.ok}


def test_a_turn_is_measured_on_real_minecraft_footage(shared_data):
    clip = sorted((shared_data / "clips").glob("*.mp4"))[0]
    grey = next(iter(decode_video(clip, VIDEO_SIZE))).mean(axis=2)
    assert picture_shift(grey, np.roll(grey, -27, 1), axis=1) == -27
    assert picture_shift(grey, np.roll(grey, 14, 0), axis=0) == 14
    assert picture_shift(grey, grey, axis=0) == 0
