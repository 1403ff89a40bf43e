from datetime import timedelta

import pytest
from django.utils import timezone

from jobs.models import Job, State
from trajectories.models import Batch
from trajectories.rollouts import launch_batch

ORDER = {"task": "FindCave", "world": "voxel", "policies": ["teacher", "random"], "seeds": "1-3"}


def test_page_api_and_command_queue_the_same_batch(console, api, command):
    console.post("/batches/new/", ORDER)
    assert api.post("/api/batches/", ORDER).json()["progress"]["queued"] == 6
    command("rollout", "--task=FindCave", "--policy", "teacher", "random", "--seeds=1-3", "--queue")
    slots = [
        [(job.settings["seed"], job.settings["policy"]) for job in batch.jobs.order_by("pk")]
        for batch in Batch.objects.all()
    ]
    assert slots[0] == slots[1] == slots[2]
    assert [seed for seed, _ in slots[0]] == [1, 1, 2, 2, 3, 3]


def test_a_mistake_comes_back_with_what_was_typed(console, api):
    page = console.post("/batches/new/", ORDER | {"seeds": "9-1"}).text
    assert "run backwards" in page and 'value="9-1"' in page
    answer = api.post("/api/batches/", ORDER | {"policies": ["nobody"]})
    assert answer.status_code == 400 and "no policy 'nobody'" in answer.json()["detail"]
    assert not Batch.objects.exists()


def test_failures_are_shown_by_cause_and_only_they_are_retried(console, api):
    batch = launch_batch("FindCave", ["teacher"], [7, 8, 9])
    batch.jobs.update(state=State.FAILED, error="No space left <on> device")
    batch.jobs.filter(settings__seed=7).update(state=State.DONE)
    page = console.get(batch.get_absolute_url()).text
    assert "2 failed, starting with teacher on seed 8" in page and "left &lt;on&gt; device" in page
    assert api.get(f"/api/batches/{batch.pk}/").json()["failures"] == [
        {"cause": "No space left <on> device", "episodes": 2, "policy": "teacher", "seed": 8}
    ]
    console.post(f"/batches/{batch.pk}/retry/")
    assert "No worker serves the <strong>rollout" in console.get(batch.get_absolute_url()).text
    assert api.post(f"/api/batches/{batch.pk}/cancel/").json()["progress"]["cancelled"] == 2
    assert api.post(f"/api/batches/{batch.pk}/retry/").json()["progress"]["queued"] == 2
    console.post(f"/batches/{batch.pk}/cancel/")
    assert api.get("/api/batches/?policy=teacher").json()["results"][0]["progress"]["queued"] == 0


def test_time_left_follows_the_pace_and_the_number_of_workers(api):
    batch, now = launch_batch("FindCave", ["teacher"], range(12)), timezone.now()
    done, playing = {"settings__seed__lt": 2}, {"settings__seed__in": [2, 3]}
    Job.objects.filter(**done).update(
        state=State.DONE, started_at=now - timedelta(seconds=10), finished_at=now
    )
    Job.objects.filter(**playing).update(state=State.RUNNING)
    # Eight to go on two workers at ten seconds each, and half of those that are under way.
    assert api.get(f"/api/batches/{batch.pk}/").json()["seconds_left"] == pytest.approx(45)
