import io

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from PIL import Image

from jobs.attempts import execute
from jobs.models import Job
from tests.trajectories.imports.samples import demonstration, number_on
from trajectories.models import Batch, Episode, Policy, Task

GALLERY = "/episodes/"


def add_episodes(count):
    task = Task.objects.get(name="FindCave")
    policies = Policy.objects.bulk_create(
        Policy(name=f"{count}-{number}", world="minerl") for number in range(count)
    )
    return Episode.objects.bulk_create(
        Episode(task=task, policy=policy, world="minerl", seed=n, steps=100 - n, success=n % 2 == 0)
        for n, policy in enumerate(policies)
    )


def picture(console, episode):
    response = console.get(reverse("episodes:thumbnail", args=[episode.pk]))
    return np.asarray(Image.open(io.BytesIO(response.content)))


@pytest.mark.parametrize(
    ("query", "seeds"),
    [
        ("", [3, 2, 1, 0]),
        ("policy=4-1", [1]),
        ("task=FindCave&success=true", [2, 0]),
        ("success=false&order=longest", [1, 3]),
        ("seed=0", [0]),
        ("world=voxel", []),
        ("has_video=true", []),
    ],
)
def test_the_page_and_the_api_filter_alike(console, api, query, seeds):
    add_episodes(4)
    cards = console.get(f"{GALLERY}?{query}").context["cards"]
    assert [episode.seed for episode, _ in cards] == seeds
    assert [each["seed"] for each in api.get(f"/api/episodes/?{query}").json()["results"]] == seeds


@pytest.mark.parametrize("query", ["policy=nobody", f"seed={10**30}", "task=%00", "batch=1.5"])
def test_a_bad_filter_is_named_and_never_ignored(console, api, query):
    add_episodes(1)
    response = console.get(f"{GALLERY}?{query}")
    assert not response.context["cards"] and "errorlist" in response.text
    assert api.get(f"/api/episodes/?{query}").status_code == 400


def test_the_number_of_queries_does_not_grow(console, api):
    counts = []
    for more in (2, 60):
        add_episodes(more)
        with CaptureQueriesContext(connection) as queries:
            console.get(GALLERY)
            api.get("/api/episodes/")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_demonstration_has_a_picture_without_being_encoded(console, command, tmp_path):
    video = demonstration(tmp_path / "play.mp4", 50)
    command("import_episodes", video, "--task", "FindCave", "--policy", "human")
    episode = Episode.objects.get()
    assert number_on(picture(console, episode)) == 20
    video.unlink()
    assert number_on(picture(console, episode)) == 20
    assert not Episode.objects.get().video


def test_a_worker_is_asked_once_for_the_picture_of_a_replay(console, make_episode):
    episode = make_episode()
    assert all("Drawing a picture" in console.get(GALLERY).text for _ in range(2))
    execute(Job.objects.get().pk)
    assert "Drawing a picture" not in console.get(GALLERY).text
    assert picture(console, episode).std() > 10


def test_the_api_gives_the_timeline_and_makes_a_video_on_demand(api, make_episode):
    address = f"/api/episodes/{make_episode().pk}/"
    timeline = api.get(f"{address}timeline/").json()
    assert timeline["blocked"] == [4, 5, 12]
    assert timeline["actions"]["yaw"] == [0] * 20 + [2.5] * 10
    assert [each["values"][:2] for each in timeline["series"]] == [[0.25, 0.5], [None, 1]]
    assert api.get(f"{address}video/").status_code == 404
    assert [api.post(f"{address}video/").status_code for _ in range(2)] == [202, 202]
    execute(Job.objects.get().pk)
    assert (
        api.get(
            api.get(address).json()["video"], headers={"Range": "bytes=4-7", "Accept": "video/mp4"}
        ).getvalue()
        == b"ftyp"
    )


def test_only_an_episode_outside_any_batch_can_be_deleted(console, api):
    imported, played = add_episodes(2)
    played.batch = Batch.objects.create(task=played.task, world="minerl", seeds=[1])
    played.save()
    assert "part of a batch" in api.delete(f"/api/episodes/{played.pk}/").json()["detail"]
    console.post(reverse("episodes:delete", args=[imported.pk]))
    assert list(Episode.objects.all()) == [played]
