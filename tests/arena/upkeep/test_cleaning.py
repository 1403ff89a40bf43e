import os
import time
from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from arena.upkeep import cleaning
from jobs.models import Run, State
from raters.studies import create_study
from rewardmodel.models import RewardModel
from tests.fixtures.studies import Sitter, add_episodes
from trajectories.files import local_copy, store
from trajectories.models import Episode, Policy, Task, Trace
from worlds.tasks import VOXEL_VERSION


@pytest.fixture(autouse=True)
def empty_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path


def keep(folder, days=100, name=""):
    """A stored file of 1,000 bytes and this age."""
    name = default_storage.save(name or f"{folder}/ab/{uuid4().hex}.bin", ContentFile(bytes(1000)))
    os.utime(local_copy(name), (time.time() - days * 86_400,) * 2)
    return name


def filmed(policy, seed=1, days=100, **fields):
    fields.setdefault("world_version", VOXEL_VERSION)
    [episode] = add_episodes(policy, [seed], video=keep("videos", days), **fields)
    Trace.objects.filter(episode=episode).update(actions=b"")
    return episode


def run(kind, days=100, **result):
    finished = timezone.now() - timedelta(days=days)
    return Run.objects.create(kind=kind, state=State.DONE, finished_at=finished, result=result)


def names():
    return {file.name for file in store.contents()}


def test_only_what_nothing_refers_to_goes(command):
    filmed("weak"), filmed("strong")
    study = create_study("rated", "FindCave", ["weak", "strong"])
    Sitter(study).answer_all("a")
    study.episodes.clear()  # so that only the judgment's pair holds them
    Policy.objects.create(name="tuned", world="voxel", checkpoint=keep("checkpoints"))
    RewardModel.objects.create(
        task=Task.objects.first(),
        weights=keep("rewards"),
        run=run("anything", report={"plots": [keep("reports")]}),
        simulated=False,
        judgments=[],
        judgment_count=0,
        held_out_count=0,
    )
    run("export_preferences", days=2, file=keep("exports", 2))
    filmed("imported", world_version=None)
    filmed("of an earlier world", world_version=VOXEL_VERSION - 1)
    filmed("recent", days=2)
    keep("videos", days=0.5), keep("", name="notes.txt"), keep("", 2, "uploads/a/b.mp4")
    staying = names()

    spare = filmed("unrated")
    run("export_preferences", file=keep("exports"))
    keep("videos"), keep("", name=f"videos/ab/{uuid4().hex}.part"), keep("", name="uploads/c/d.mp4")
    everything = names()

    forecast = command("clean_up", "--videos", "--dry-run")
    counts = {kind: each["files"] for kind, each in forecast["removed"].items()}
    assert counts == {"leftovers": 3, "exports": 1, "videos": 1} and forecast["bytes"] == 5000
    assert names() == everything

    assert "With --videos, 1000" in command("clean_up")["summary"]
    assert names() == staying | {spare.video.name}
    command("clean_up", "--videos")
    assert names() == staying
    assert list(Episode.objects.filter(video="")) == [spare]


def test_storage_that_belongs_to_another_database_is_left_alone(command):
    files = {keep("videos"), keep("checkpoints")}
    assert "Check that it is the one" in command("clean_up", "--videos", "--days=0")["summary"]
    assert names() == files


def test_a_video_that_a_new_study_takes_up_meanwhile_stays(command, monkeypatch):
    videos = {filmed("weak").video.name, filmed("strong").video.name}
    take_videos = cleaning._take_videos

    def after_a_study_opens(spare):
        assert len(spare) == 2
        create_study("late", "FindCave", ["weak", "strong"])
        return take_videos(spare)

    monkeypatch.setattr(cleaning, "_take_videos", after_a_study_opens)
    command("clean_up", "--videos")
    assert names() == videos == set(Episode.objects.values_list("video", flat=True))
