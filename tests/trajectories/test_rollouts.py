import subprocess
from pathlib import Path

import numpy as np
import pytest
from django.core.management import CommandError

from benchmarks.servers import MANAGE
from jobs.attempts import claim, execute
from jobs.models import Job, State
from trajectories.footage import episode_frames, request_videos
from trajectories.imports.decoding import measure_video
from trajectories.models import Batch, Episode, Policy
from trajectories.rollouts import launch_batch, play_batch


@pytest.fixture
def files(settings, tmp_path):
    """Whatever is in storage."""
    settings.MEDIA_ROOT = tmp_path
    return lambda: [path for path in tmp_path.rglob("*") if path.is_file()]


def test_rollout_stores_each_episode_with_its_video_actions_and_options(
    transactional_db, command, short_seeds
):
    seeds = sorted(short_seeds[:2])
    listed = ",".join(map(str, seeds))
    task = "MineRLBasaltFindCave-v0"
    result = command("rollout", "--task", task, "--policy", "teacher", "--seeds", listed)
    assert [row["seed"] for row in result["episodes"]] == seeds
    for row in result["episodes"]:
        episode = Episode.objects.get(pk=row["id"], batch=result["batch"])
        assert measure_video(Path(row["video"])).frames == row["steps"] == len(episode.actions)
        assert episode.trace.options[0]["start"] == 0
        assert episode.score == pytest.approx(episode.scores.sum())
    assert command("status")["jobs"] == dict.fromkeys(State.values, 0) | {"done": 2}


def test_a_video_made_later_is_the_one_that_a_rollout_would_have_made(db, short_seeds, files):
    filmed = launch_batch("FindCave", ["teacher"], short_seeds[:1], queue=False).episodes.get()
    bare = play_batch("FindCave", ["teacher"], short_seeds[:1]).episodes.get()
    assert not bare.video
    request_videos([bare, filmed])
    request_videos([bare])
    execute(Job.objects.get(kind="encode").pk)
    bare.refresh_from_db()
    assert bare.video.read() == filmed.video.read()
    assert len(files()) == 2
    frames = [frame.copy() for frame in episode_frames(bare, only=np.array([0, 30]))]
    assert np.shape(frames) == (2, 64, 64, 3) and (frames[0] != frames[1]).any()


def test_an_episode_of_an_older_world_is_never_replayed(db, short_seeds, files):
    episode = play_batch("FindCave", ["teacher"], short_seeds[:1]).episodes.get()
    episode.world_version -= 1
    episode.save()
    request_videos([episode])
    execute(Job.objects.get(kind="encode").pk)
    episode.refresh_from_db()
    assert "cannot replay" in episode.video_error and not episode.video and not files()


def test_a_superseded_rollout_stores_no_episode_and_no_file(db, short_seeds, files, monkeypatch):
    monkeypatch.setattr("jobs.attempts.PROGRESS_INTERVAL", float("inf"))  # it plays to the end
    stalled = claim(launch_batch("FindCave", ["teacher"], short_seeds[:1]).jobs.get().pk)
    Job.objects.update(state=State.QUEUED)
    stalled.perform()
    assert not Episode.objects.exists() and not files()


def test_a_failed_encode_gives_one_line_and_no_episode(command, files, monkeypatch):
    monkeypatch.setattr("trajectories.video.ffmpeg_path", lambda: "false")
    with pytest.raises(CommandError, match=r"2 of 2 episodes .* could not be encoded"):
        command("rollout", "--task", "FindCave", "--policy", "teacher", "--seeds", "1-2")
    assert not Episode.objects.exists() and not files()


@pytest.mark.parametrize(
    ("task", "policy", "seeds", "cause"),
    [
        ("FindCove", "teacher", "1", "no task 'FindCove'"),
        (
            "FindCave",
            "nobody",
            "1",
            "no policy 'nobody'. There are: starter, coach, teacher, random",
        ),
        ("FindCave", "visitor", "1", "played elsewhere"),
        ("FindCave", "a\nb", "1", "printable"),
        ("FindCave", "teacher", "5-1", "run backwards"),
        ("FindCave", "teacher", "one", "Cannot read 'one'"),
        ("FindCave", "teacher", "0-10000", "at most 10,000"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing(command, task, policy, seeds, cause):
    Policy.objects.create(name="visitor", world="voxel")
    with pytest.raises(CommandError, match=cause) as raised:
        command("rollout", "--task", task, "--policy", "random", policy, "--seeds", seeds)
    assert "\n" not in str(raised.value)
    assert not Batch.objects.exists() and not Job.objects.exists()


def test_the_real_command_sets_up_an_empty_folder_and_prints_no_traceback(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_HOME", str(tmp_path / "new folder"))
    arguments = ["rollout", "--task", "FindCave", "--policy", "nobody", "--seeds", "1", "--json"]
    done = subprocess.run([*MANAGE, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "There is no policy 'nobody'" in done.stderr
