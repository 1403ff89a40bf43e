import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from django.core.management import CommandError

from jobs.attempts import execute
from jobs.models import Job
from raters.models import Pair, Study
from tests.trajectories.imports.samples import (
    demonstration,
    number_on,
    numbered_video,
    recorder_line,
    write_lines,
)
from trajectories.footage import ensure_video, episode_frames, request_videos
from trajectories.imports import planning
from trajectories.models import Episode, Policy

FIRST, SECOND = "ann-lee-f153-20220726-235830", "ann-lee-f153-20220727-000330"
OTHER = "bob-ray-f153-20220726-235900"


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    demonstration(folder / f"{FIRST}.mp4", 7, escape=False, extra_frames=1)
    demonstration(folder / f"{SECOND}.mp4", 5, first=7)
    demonstration(folder / f"{OTHER}.mp4", 4, escape=False)
    return folder


@pytest.fixture
def folder(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "data" / "find-cave")


def outline(result):
    return [(each["steps"], each["ending"], each["incomplete"]) for each in result["episodes"]]


def test_demonstrations_are_joined_and_left_where_they_are(bring, folder, storage):
    before = {path: path.stat().st_mtime_ns for path in [folder, *folder.iterdir()]}
    assert outline(bring(folder)) == [(12, "finished", False), (4, None, True)]
    assert not list(storage.iterdir())
    ensure_video(Episode.objects.first())
    assert len(list(storage.rglob("*.mp4"))) == 1
    assert {path: path.stat().st_mtime_ns for path in [folder, *folder.iterdir()]} == before


def test_each_action_stays_with_its_frame_across_files(bring, folder):
    bring(folder, "--limit", 1)
    episode = Episode.objects.get()
    moved = np.round(episode.actions["yaw"] / 0.15).tolist()
    assert [number_on(frame) for frame in episode_frames(episode)] == moved == [*range(12)]
    ensure_video(episode)
    episode.parts = []
    assert [number_on(frame) for frame in episode_frames(episode)] == moved


def test_the_cursor_is_drawn_only_while_a_menu_is_open(bring, tmp_path):
    places = [(False, 400, 100), (True, 400, 100), (True, 1275, -10), (True, -900, 9000)]
    lines = [recorder_line(menu=menu, x=x, y=y) for menu, x, y in places]
    write_lines(tmp_path / "menu.jsonl", lines)
    bring(numbered_video(tmp_path / "menu.mp4", 4), "--copy")
    frames = episode_frames(Episode.objects.get(), (640, 360))
    marks = [np.argwhere(abs(frame[:150, :, 1].astype(int) - 128) > 70) for frame in frames]
    assert not len(marks[0]) and not len(marks[3])
    assert marks[1].min(0) == pytest.approx([50, 200], abs=2)
    assert marks[2].min(0) == pytest.approx([0, 637], abs=2)


def test_a_limit_is_resumed_without_reading_the_same_files_again(bring, folder, monkeypatch):
    assert "Stopped at the limit" in bring(folder, "--limit", 1)["summary"]
    opened, read = [], planning.read_session
    monkeypatch.setattr(
        planning, "read_session", lambda files, *rest: opened.extend(files) or read(files, *rest)
    )
    assert outline(bring(folder, "--limit", 1)) == [(4, None, True)]
    assert [found.video.stem for found in opened] == [OTHER]
    assert outline(bring(folder)) == outline(bring(folder / f"{SECOND}.jsonl")) == []


def test_an_index_finds_its_files_and_marks_what_the_missing_ones_break(bring, folder, tmp_path):
    (folder / f"{FIRST}.mp4").unlink()
    listed = [f"data/find-cave/{FIRST}.mp4", f"v1/data/find-cave/{SECOND}", "../outside.mp4"]
    index = tmp_path / "index.json"
    index.write_text(json.dumps({"basedir": "https://example.invalid/", "relpaths": listed}))
    result = bring(index)
    assert outline(result) == [(5, "finished", True)]
    reasons = [entry["reason"] for entry in result["skipped"]]
    assert reasons == ["is listed but not downloaded", "leads out of the index's folder"]


def test_a_piece_whose_actions_are_lost_is_not_taken_for_an_episode(bring, folder):
    (folder / f"{FIRST}.jsonl").unlink()
    result = bring(folder)
    assert outline(result) == [(5, "finished", True), (4, None, True)]
    assert Path(result["skipped"][0]["path"]).stem == FIRST


def test_a_late_file_completes_its_episode(bring, folder):
    assert outline(bring(folder / f"{FIRST}.mp4")) == [(7, None, True)]
    bring(folder)
    assert sorted(Episode.objects.values_list("steps", flat=True)) == [4, 12]


def test_an_episode_that_a_study_shows_is_never_replaced(bring, folder):
    bring(folder / f"{FIRST}.mp4")
    shown = Episode.objects.get()
    sides = {"episode": shown, "policy": shown.policy, "start": 0, "stop": 7}
    Pair.objects.create(
        study=Study.objects.create(name="shown", task=shown.task, world=shown.world),
        **{f"{name}_{side}": value for name, value in sides.items() for side in "ab"},
    )
    assert "is used by a study" in bring(folder)["skipped"][0]["reason"]
    assert sorted(Episode.objects.values_list("steps", flat=True)) == [4, 7]


def test_a_moved_folder_says_so_and_is_found_by_importing_it_again(bring, folder):
    bring(folder)
    moved = folder.rename(folder.with_name("moved"))
    request_videos([Episode.objects.first()])
    execute(Job.objects.get(kind="encode").pk)
    assert "no longer there" in Episode.objects.first().video_error
    assert bring(moved)["episodes"] == []
    episode = Episode.objects.first()
    assert not episode.video_error
    assert sum(1 for _ in episode_frames(episode)) == 12


def test_a_dry_run_foretells_the_import_and_stores_nothing(bring, folder, storage):
    forecast = bring(folder, "--dry-run", "--copy")["forecast"]
    assert not Policy.objects.filter(name="human") and not list(storage.iterdir())
    steps = [each["steps"] for each in bring(folder, "--copy")["episodes"]]
    assert (forecast["episodes"], forecast["steps"]) == (len(steps), sum(steps))
    used = sum(path.stat().st_size for path in storage.rglob("*.mp4"))
    assert forecast["disk_bytes"] == pytest.approx(used, rel=0.1)
    assert forecast["seconds"] > 0


def test_the_real_recording_is_described_with_its_known_counts(
    bring, command, shared_data, tmp_path
):
    shutil.copy(shared_data / "recordings/animalpen.jsonl", tmp_path)
    numbered_video(tmp_path / "animalpen.mp4", 1308, "-preset", "ultrafast", size=(32, 18))
    with pytest.raises(CommandError, match="no episodes of FindCave"):
        command("describe_episodes", "--task", "FindCave")
    assert outline(bring(tmp_path)) == [(1307, "finished", False)]
    described = command("describe_episodes", "--task", "FindCave", "--policy", "human")
    assert described["steps"] == described["lengths"]["longest"] == 1307
    assert [described["presses"][key] for key in ("forward", "use", "attack")] == [632, 38, 156]
    assert described["correlations"]["forward"]["back"] < 0
