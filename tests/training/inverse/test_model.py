from functools import partial

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from scipy.spatial.transform import Rotation

import worlds
from training.algorithms.inverse import network as network_module
from training.algorithms.inverse.cues import (
    CUES,
    MIRRORED_CAMERA,
    as_if_filmed,
    measure_cues,
    room_for_cues,
)
from training.algorithms.inverse.egomotion import egomotion
from training.algorithms.inverse.marks import mark
from training.algorithms.inverse.network import REACH, InverseNetwork, as_tensors
from worlds.actions import ACTION_DTYPE, BIT
from worlds.errors import UserError


def cues_of(frames):
    return measure_cues(frames, "voxel", room_for_cues(len(frames)))


@pytest.fixture
def network():
    torch.manual_seed(0)
    network = InverseNetwork()
    torch.nn.init.normal_(network.mouse.weight, std=0.05)
    return network


def noise(steps):
    values = np.random.default_rng(0).normal(size=steps * CUES.itemsize // 2)
    return values.astype("<f2").view(CUES)


@pytest.mark.parametrize("travel", [(0, 0, 0.2), (0.2, 0, 0), (0, -0.3, 0.2), (0, 0, -0.2)])
def test_the_turn_is_told_apart_from_walking_and_jumping(travel):
    rng = np.random.default_rng(0)
    spots = rng.uniform(-1, 1, (144, 2)) * (1.2, 0.7)
    points = np.c_[spots, np.ones(144)] * rng.uniform(3, 12, (144, 1))
    after = Rotation.from_rotvec([-2, 5, 0], degrees=True).inv().apply(points - travel)
    flow = after[:, :2] / after[:, 2:] - spots
    flow[:10] = 0  # a hand, which moves with the camera

    found = egomotion(spots, flow[None], np.ones((1, 144)))
    assert found.turn[0] == pytest.approx([2, 5, 0], abs=0.06)
    assert found.heading[0] @ travel / np.linalg.norm(travel) > 0.99


def test_a_steps_cues_show_that_steps_turn_and_a_mirror_flips_them():
    actions = np.zeros(8, ACTION_DTYPE)
    actions["yaw"][2], actions["pitch"][5] = 3, 2
    frames = list(as_if_filmed(partial(worlds.replay, "FindCave", 1, actions)))
    camera, mirrored = (
        cues_of(each)["camera"][:, :3].astype(float)
        for each in (frames, [frame[:, ::-1].copy() for frame in frames])
    )
    assert np.sinh(camera[:, 0]) == pytest.approx(actions["pitch"], abs=0.25)
    assert np.sinh(camera[:, 1]) == pytest.approx(actions["yaw"], abs=0.25)
    assert mirrored == pytest.approx(camera * MIRRORED_CAMERA[:3], abs=0.15)


@pytest.mark.parametrize("brightness", [[0], [0, 0, 255, 255], range(0, 256, 64)])
def test_blank_frames_give_numbers(network, brightness):
    cues = cues_of([np.full((72, 128, 3), level, np.uint8) for level in brightness])
    assert np.isfinite(np.asarray(cues).view("<f2")).all()
    assert np.isfinite(network.infer(cues)["yaw"]).all()


def test_a_step_is_named_from_both_sides_of_it_and_no_further(network):
    cues, middle = noise(2 * REACH + 5), REACH + 2
    before = network.infer(cues)
    cues["paces"][middle] += 50
    changed = np.flatnonzero(network.infer(cues) != before)
    assert middle - REACH <= changed.min() < middle < changed.max() <= middle + REACH


def test_a_long_video_is_labelled_in_parts_without_seams(network, monkeypatch):
    cues = noise(150)
    whole = network.infer(cues)
    monkeypatch.setattr(network_module, "_AT_ONCE", 40)
    assert network.infer(cues)["yaw"] == pytest.approx(whole["yaw"], rel=0.05, abs=0.16)


def test_training_sees_a_videos_end_as_labelling_does(network):
    cues = noise(30)[None]
    alone, _ = network(as_tensors(cues[:, :20], "cpu"), torch.ones(1, 20, 1))
    padded, _ = network(as_tensors(cues, "cpu"), (torch.arange(30) < 20)[None, :, None])
    assert torch.allclose(padded[:, :20], alone, atol=1e-4)


def test_a_saved_model_answers_the_same_and_any_other_file_is_refused(network, tmp_path):
    path = tmp_path / "inverse.safetensors"
    network.save(path)
    assert (InverseNetwork.load(path).infer(noise(9)) == network.infer(noise(9))).all()
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(UserError, match="damaged"):
        InverseNetwork.load(path)
    save_file({"weight": torch.ones(1)}, path)
    with pytest.raises(UserError, match="Another version"):
        InverseNetwork.load(path)


def test_idle_keys_earn_nothing_and_false_presses_cost():
    recorded, inferred = np.zeros((2, 100), ACTION_DTYPE)
    recorded["keys"][:4], recorded["yaw"][:10] = BIT["jump"], 6
    assert mark(recorded, inferred)["f1"] == 0

    inferred["keys"][1:5], inferred["keys"][50:52] = BIT["jump"], BIT["drop"]
    inferred["yaw"][:5] = 5.5
    marks = mark(recorded, inferred)
    assert marks["keys"] == [{"key": "jump", "presses": 4, "f1": 0.75}]
    assert marks["f1"] == pytest.approx(6 / 10)
    assert (marks["mouse"][1]["same_bin"], marks["mouse"][1]["same_bin_moving"]) == (0.95, 0.5)
