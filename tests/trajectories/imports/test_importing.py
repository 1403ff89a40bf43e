import shutil
from pathlib import Path

import pytest
from django.core.management import CommandError

from tests.trajectories.imports.samples import (
    ffmpeg,
    number_on,
    numbered_video,
    rollout_lines,
    write_lines,
)
from trajectories.footage import episode_frames
from trajectories.imports import importing
from trajectories.imports.decoding import decode_video
from trajectories.imports.request import ImportRequest
from trajectories.models import Episode, Policy, Task
from trajectories.video import encoding


def test_a_real_clip_comes_in_under_a_task_that_the_operator_adds(command, shared_data, tmp_path):
    short = tmp_path / "gate.mp4"
    ffmpeg("-i", shared_data / "clips/build_gate_5.mp4", "-frames:v", 60, "-c", "copy", short)
    arguments = ["import_episodes", short, "--task", "BuildGate", "--policy", "MineStudio"]
    with pytest.raises(CommandError, match=r"no task 'BuildGate'.*--goal"):
        command(*arguments)
    [entry] = command(*arguments, "--goal", "Build a gate.", "--licence", "MIT")["episodes"]
    episode = Episode.objects.get(pk=entry["id"])
    assert (episode.task.goal, episode.world, episode.licence) == ("Build a gate.", "minerl", "MIT")
    assert (episode.seed, episode.actions, episode.ending) == (None, None, "")
    assert entry["steps"] == pytest.approx(40, abs=2)
    assert sum(1 for _ in episode_frames(episode)) == entry["steps"]


def test_an_import_is_the_very_file_that_a_rollout_of_its_frames_would_be(bring, tmp_path):
    source = numbered_video(tmp_path / "a.mkv", 6, "-metadata", "title=secret agent")
    with encoding(tmp_path / "rollout.mp4") as write:
        for frame in decode_video(source):
            write(frame)
    imported = Path(bring(source)["episodes"][0]["video"]).read_bytes()
    assert imported == (tmp_path / "rollout.mp4").read_bytes()
    assert b"secret" not in imported


def test_importing_twice_adds_nothing_even_under_another_name(bring, clip, tmp_path, storage):
    copy = shutil.copy(clip, tmp_path / "copy.mov")
    first, second = bring(clip, clip, copy), bring(clip)
    assert (len(first["episodes"]), len(first["skipped"]), second["episodes"]) == (1, 1, [])
    assert second["skipped"][0]["reason"].startswith("is already imported")
    assert Episode.objects.count() == len(list(storage.rglob("*.mp4"))) == 1


def test_two_imports_at_once_store_one_episode(each_database, clip, storage):
    request, rivals = ImportRequest([str(clip)], "FindCave", "human"), []

    def overtake(*_):
        if not rivals:
            rivals.append(importing.import_episodes(request))

    outcome = importing.import_episodes(request, overtake)
    assert [failure.episode for failure in outcome.skipped] == [rivals[0].episodes[0].pk]
    assert Episode.objects.count() == len(list(storage.rglob("*.mp4"))) == 1


def test_a_bad_video_is_one_line_and_leaves_nothing(command, tmp_path, storage):
    path = numbered_video(tmp_path / "line\nbreak.mp4", 60)
    data = bytearray(path.read_bytes())
    start = data.index(b"moov") - 600
    data[start : start + 500] = b"\xff" * 500
    path.write_bytes(data)
    with pytest.raises(CommandError, match=r"^[^\n]*line\?break.mp4: is [^\n]*damaged$"):
        command("import_episodes", path, "--task", "New", "--goal", "Play.", "--policy", "new")
    assert not Episode.objects.exists() and not list(storage.rglob("*.*"))
    assert not Task.objects.filter(name="New") and not Policy.objects.filter(name="new")


def test_bad_files_are_named_while_the_rest_come_in(bring, clip, tmp_path):
    for name in ("good", "lines", "short"):
        shutil.copy(clip, tmp_path / f"{name}.mp4")
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "._good.mp4").write_text("what macOS leaves on other disks")
    (tmp_path / "lines.jsonl").write_text('{"action": {}}\n{"action": ')
    write_lines(tmp_path / "short.jsonl", rollout_lines(3))
    result = bring(tmp_path, tmp_path / "nowhere")
    assert len(result["episodes"]) == 1
    assert {Path(entry["path"]).name: entry["reason"] for entry in result["skipped"]} == {
        "nowhere": "does not exist",
        "empty.mp4": "is empty",
        "lines.jsonl": "line 2: Input data was truncated",
        "short.mp4": "has 6 frames, but short.jsonl has 3 lines, so they cannot be aligned",
    }


@pytest.fixture
def agents(tmp_path, clip):
    for name in ("Ada/MineRLBasaltFindCave-v0/seed_14169", "Bo/MakeWaterfall/seed_7"):
        (path := tmp_path / f"{name}.mp4").parent.mkdir(parents=True)
        shutil.copy(clip, path)
    write_lines(path.with_suffix(".jsonl"), rollout_lines(5))
    return tmp_path


def test_basalts_folders_name_the_policy_task_and_seed(command, agents):
    episodes = command("import_episodes", agents)["episodes"]
    assert [[each[key] for key in ("policy", "task", "seed", "ending")] for each in episodes] == [
        ["Ada", "FindCave", 14169, None],
        ["Bo", "MakeWaterfall", 7, "finished"],
    ]


def test_agents_and_tasks_are_never_merged_under_one_name(command, agents):
    with pytest.raises(CommandError, match="2 agents' videos"):
        command("import_episodes", agents, "--policy", "both")
    result = command("import_episodes", agents, "--task", "findcave")
    assert [each["policy"] for each in result["episodes"]] == ["Ada"]
    assert result["skipped"][0]["reason"] == "is in the folder of another task, MakeWaterfall"


@pytest.mark.parametrize(
    ("frames", "rate", "frames_a_step"),
    [(13, 20, 1), (12, 30, 1), (39, 60, 3)],
    ids=["one frame more", "saved at another rate", "converted to another rate"],
)
def test_each_action_stays_with_its_frame(bring, tmp_path, frames, rate, frames_a_step):
    video = numbered_video(tmp_path / "seed_1.mp4", frames, rate=rate)
    write_lines(tmp_path / "seed_1.jsonl", rollout_lines(12))
    bring(video)
    episode = Episode.objects.get()
    shown = [number_on(frame) // frames_a_step for frame in episode_frames(episode)]
    assert shown == episode.actions["yaw"].tolist() == [*range(12)]


def test_actions_that_arrive_later_replace_the_bare_video(bring, clip, tmp_path):
    video = Path(shutil.copy(clip, tmp_path))
    bring(video)
    write_lines(video.with_suffix(".jsonl"), rollout_lines(5))
    bring(video)
    assert len(Episode.objects.get().actions) == 5


def test_an_interrupted_import_keeps_whole_episodes_and_goes_on(bring, clip, tmp_path, storage):
    for seed in range(3):
        shutil.copy(clip, tmp_path / f"seed_{seed}.mp4")

    def interrupt(*_):
        if Episode.objects.exists():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        importing.import_episodes(ImportRequest([str(tmp_path)], "FindCave", "human"), interrupt)
    assert Episode.objects.count() == len(list(storage.rglob("*.mp4"))) == 1
    assert [each["seed"] for each in bring(tmp_path)["episodes"]] == [1, 2]
