"""Imported episodes in the rest of the loop."""

import json

from jobs.attempts import execute
from jobs.models import Job
from raters.models import Rater
from raters.serving.answers import Answer
from raters.serving.turns import take_turn
from raters.studies import create_study
from tests.trajectories.imports.samples import demonstration, ffmpeg
from trajectories.models import Episode


def newcomer(study):
    rater = Rater.objects.create(label=f"rater {study.enrolments.count()}")
    return study.enrolments.create(rater=rater, briefed=True, releasable=True)


def test_real_clips_go_through_rating_reward_training_and_export(command, shared_data, tmp_path):
    for run in (5, 7):
        start = tmp_path / f"{run}.mp4"
        ffmpeg("-i", shared_data / f"clips/build_gate_{run}.mp4", "-t", 4, "-c", "copy", start)
        names = ("--task", "BuildGate", "--goal", "Build a gate.", "--policy", f"run {run}")
        command("import_episodes", start, *names)
    study = create_study(
        "gates", "BuildGate", ["run 5", "run 7"], clip_seconds=1, opinions=10, min_watch_seconds=0
    )
    for _ in range(10):
        [shown] = take_turn(enrolment := newcomer(study), hold=1).assignments
        take_turn(enrolment, [Answer(shown.token, "right" if shown.swapped else "left")], hold=0)

    assert command("train_reward_model")["reward_model"]
    command("export_preferences", "--format", "jsonl", "--out", out := tmp_path / "out.jsonl")
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    assert [(row["task"], row["world"]) for row in rows] == [("BuildGate", "minerl")] * 10


def test_only_the_demonstrations_that_a_study_shows_are_encoded(command, tmp_path):
    video = demonstration(tmp_path / "play.mp4")
    for policy in ("ann", "bob", "left out"):
        command("import_episodes", video, "--task", "FindCave", "--policy", policy)
    study = create_study("people", "FindCave", ["ann", "bob"])
    assert not take_turn(newcomer(study)).assignments
    for job in Job.objects.all():
        execute(job.pk)
    assert take_turn(newcomer(study)).assignments
    assert Episode.objects.get(video="").policy.name == "left out"
