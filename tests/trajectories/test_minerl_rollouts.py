import json
from pathlib import Path

import pytest
from django.core.management import CommandError

from jobs.attempts import execute
from jobs.models import Job, State
from jobs.queueing import retry
from trajectories.crashes import lost_episodes
from trajectories.imports.decoding import decode_video
from trajectories.models import Batch, Episode
from trajectories.rollouts import launch_batch, play_batch

ROLLOUT = ("rollout", "--task", "FindCave", "--world", "minerl", "--policy")
EIGHT_STEPS = "return {'forward': 1, 'ESC': self.steps == 8}"


def frames_in(video):
    return sum(1 for _ in decode_video(Path(video), (64, 64), resample=False))


def test_a_crashed_try_leaves_no_frame_and_a_lost_seed_no_episode(
    command, minerl, register, api, console
):
    register(EIGHT_STEPS)
    minerl.plan("java_dies", "java_dies", "python_dies", "java_dies")
    result = command(*ROLLOUT, "mine", "--seeds", "1-2")

    [made] = result["episodes"]
    assert (result["crashed"], made["seed"], made["steps"], made["success"]) == (1, 2, 8, None)
    assert frames_in(made["video"]) == 8
    episode, batch = Episode.objects.get(), Batch.objects.get()
    assert (episode.world, episode.world_version, episode.score) == ("minerl", None, None)
    crashes = batch.crashes.order_by("pk").values_list("seed", "lost")
    assert list(crashes) == [(1, False), (1, False), (1, True), (2, False)]

    [counted] = api.get(f"/api/batches/{batch.pk}/").json()["crashes"]
    assert (counted["policy"], counted["tries"], counted["lost"]) == ("mine", 4, 1)
    assert "Connection timed out!" in counted["log"]
    assert "The latest crash of mine" in console.get(batch.get_absolute_url()).text

    failed = Job.objects.get(state=State.FAILED)
    assert failed.error.startswith("All 3 tries crashed.")
    retry(Job.objects.all())
    execute(failed.pk)
    assert batch.episodes.count() == 2 and not lost_episodes(batch)


def test_only_workers_that_have_minerl_get_its_jobs(command, register):
    register(EIGHT_STEPS, 'python = "minerl"\nworlds = ["voxel"]')
    queues = [
        launch_batch("FindCave", [policy], [1], world=world).jobs.get().queue
        for policy, world in [("random", "voxel"), ("random", "minerl"), ("mine", "voxel")]
    ]
    assert queues == ["rollout", "minerl", "minerl"]
    queued = command("evaluate", *ROLLOUT[1:], "random", "--seeds", "1", "--queue")
    assert Job.objects.get(pk=queued["run"]).queue == "minerl"


def test_the_real_game_is_always_filmed_because_it_cannot_be_replayed(db, minerl):
    minerl.plan("death")
    assert play_batch("FindCave", ["random"], [1], world="minerl").episodes.get().video


def test_a_policy_from_the_other_world_needs_the_flag(command, register):
    register(EIGHT_STEPS, 'worlds = ["voxel"]')
    with pytest.raises(CommandError, match=r"'mine' was made for voxel.*--any-world"):
        command(*ROLLOUT, "mine", "--seeds", "1", "--queue")
    assert not Batch.objects.exists()
    assert command(*ROLLOUT, "mine", "--seeds", "1", "--queue", "--any-world")["batch"]


def test_a_rollout_without_minerl_says_what_to_do(command, monkeypatch):
    monkeypatch.delenv("ARENA_MINERL_PYTHON", raising=False)
    with pytest.raises(CommandError, match="ARENA_MINERL_PYTHON is not set"):
        command(*ROLLOUT, "random", "--seeds", "1")
    assert not Batch.objects.get().crashes.exists()


def test_check_minerl_plays_200_steps_and_keeps_the_evidence(command, minerl, tmp_path):
    report = command("check_minerl", "--out", tmp_path / "check")
    assert report["ok"] and report["steps"] == frames_in(report["video"]) == 200
    assert {"MineRL", "Java", "Keys", "Camera", "ESC"} < {c["subject"] for c in report["checks"]}
    assert report["steps_per_second"] > 0
    assert "Gym has been unmaintained" in Path(report["log"]).read_text()
    assert json.loads((tmp_path / "check/report.json").read_text()) == report


def test_check_minerl_fails_and_keeps_the_log_when_the_game_does_not_start(
    command, minerl, tmp_path
):
    minerl.plan("no_opengl")
    with pytest.raises(CommandError, match=r"not ready\. Mend: Game\."):
        command("check_minerl", "--out", tmp_path)
    assert "GLFW error" in (tmp_path / "game.log").read_text()
    assert "libgl1-mesa-dri" in (tmp_path / "report.json").read_text()
