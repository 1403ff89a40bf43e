import numpy as np
import pytest
import torch
from django.core.management import CommandError

from agent.hierarchy import Agent
from agent.tables import Table
from rewardmodel.cache import cached_rows
from rewardmodel.features import ACTION_GROUPS, CUT_OFF, STRIDE, Encoder, row_steps
from rewardmodel.models import Features, RewardModel
from rewardmodel.networks import motor_encoder
from rewardmodel.scoring import episode_scores, load_encoder, load_reward
from tests.fixtures.rewards import store_reward
from tests.fixtures.studies import add_episodes
from trajectories.models import Episode, Policy, Task, Trace
from trajectories.rollouts import play_batch
from worlds.actions import ACTION_DTYPE, Key
from worlds.errors import UserError
from worlds.tasks import VOXEL_VERSION, TaskSpec


def noise(steps):
    return np.random.default_rng(0).integers(
        256, size=(len(row_steps(steps)), 64, 64, 3), dtype="u1"
    )


@pytest.mark.parametrize("steps", [1, STRIDE, STRIDE + 1, 700])
def test_features_are_finite_and_tell_missing_actions_from_idle_ones(steps):
    frames = noise(steps)
    idle, missing = (
        Encoder().rows(frames, a, steps) for a in (np.zeros(steps, ACTION_DTYPE), None)
    )
    assert len(idle) == len(frames) and np.isfinite(idle).all()
    assert (idle != missing).any(axis=1).all()


def test_rows_count_each_use_by_the_slot_in_hand_and_tell_finishing_from_being_cut_off():
    actions = np.zeros(41, ACTION_DTYPE)
    actions["keys"][[12, 13, 14, 22, 25]] = Key.USE
    actions["keys"][20] = Key.HOTBAR_1 << 2
    cut_off = Encoder().rows(noise(41), actions, 41)
    assert cut_off[:, -ACTION_GROUPS["uses"] - 1 : -1].sum(axis=0).tolist() == [
        1,
        0,
        2,
        *[0] * 6,
        3,
    ]
    actions["keys"][-1] = Key.ESC
    assert np.argwhere(Encoder().rows(noise(41), actions, 41) != cut_off).tolist() == [
        [4, cut_off.shape[1] - 1]
    ]


def test_a_cache_never_serves_another_encoders_features(db, tiny_checkpoint, tmp_path, monkeypatch):
    play_batch("FindCave", ["teacher"], [1])
    agent = Agent.load(tiny_checkpoint)
    with torch.no_grad():
        for weights in agent.motor.parameters():
            weights += 0.01
    agent.save(tmp_path / "changed")
    encoders = [Encoder(), motor_encoder(tiny_checkpoint), motor_encoder(tmp_path / "changed")]
    ids = [Episode.objects.get().pk]
    made = [next(cached_rows(each, ids))[2].tobytes() for each in encoders]
    assert len(set(made)) == Features.objects.count() == 3
    monkeypatch.setattr(Encoder, "rows", lambda *_: pytest.fail("It was encoded again."))
    assert [next(cached_rows(each, ids))[2].tobytes() for each in encoders] == made


@pytest.mark.parametrize(
    "name", ["colour-motion-keys/1", "measures/1", "starter/2@0123456789abcdef"]
)
def test_a_model_whose_encoder_has_changed_is_refused(db, name):
    store_reward()
    RewardModel.objects.update(encoder=name)
    with pytest.raises(UserError, match="Train it again"):
        load_reward(RewardModel.objects.get())


def test_an_episode_scores_the_same_in_tuning_and_from_storage(db, tiny_checkpoint):
    brief = TaskSpec("FindCave", "", 35, "")
    [play] = Table(Agent.load(tiny_checkpoint), brief, iter([5]), 1, STRIDE).advance(40)
    actions, model = play.playthrough.actions, store_reward()
    played = {"task": Task.objects.get(name="FindCave"), "policy": Policy.objects.first()}
    episode = Episode.objects.create(
        **played, world="voxel", world_version=VOXEL_VERSION, seed=5, steps=len(actions)
    )
    Trace.objects.create(episode=episode, actions=actions.tobytes())
    Episode.objects.update(ending=play.playthrough.ending)
    reward = load_reward(model)
    fresh = reward.encoder.rows(play.glimpses, actions, len(actions))
    assert np.array_equal(fresh, next(cached_rows(reward.encoder, [episode.pk]))[2])
    [stored] = episode_scores(model, [episode.pk])
    assert np.array_equal(
        stored.endings, reward.score(play.glimpses, actions, len(actions)).endings
    )


def test_a_recording_that_merely_stops_is_not_taken_for_running_out_of_time(db):
    idle = np.zeros(20, ACTION_DTYPE).tobytes()
    for ending, cut_off in {"": 0, "time_limit": 1}.items():
        [episode] = add_episodes("idle", [1], steps=20, world_version=VOXEL_VERSION, ending=ending)
        Trace.objects.update(actions=idle)
        assert next(cached_rows(Encoder(), [episode.pk]))[2][-1, CUT_OFF] == cut_off


@pytest.mark.slow
def test_the_pretrained_encoder_tells_real_scenes_apart(command, shared_data, settings, tmp_path):
    clips = [shared_data / "clips" / f"build_{name}.mp4" for name in ("gate_5", "pillar_0")]
    command("import_episodes", *clips, "--task", "BuildVillageHouse", "--policy", "builder")
    encoder = load_encoder("dinov2", "minerl")
    ids = list(Episode.objects.values_list("pk", flat=True))
    Episode.objects.update(steps=60)  # the first seconds are enough
    own = slice(sum(Encoder().picture_groups), sum(encoder.picture_groups))
    gate, pillar = (rows[:, own].astype(float) for *_, rows in cached_rows(encoder, ids))
    assert gate.shape == (7, 384) and encoder.name.endswith("/224x126")
    assert np.linalg.norm(gate[0] - gate[1]) < np.linalg.norm(gate[0] - pillar[0])

    settings.DINOV2 = str(tmp_path)
    with pytest.raises(UserError, match="Cannot load"):
        load_encoder("dinov2", "minerl")


def test_an_unknown_encoder_is_one_line(command, console):
    with pytest.raises(CommandError, match="invalid choice"):
        command("train_reward_model", "--encoder", "eyes")
    assert "There is no encoder" in console.post("/rewards/train/", {"encoder": "eyes"}).text
