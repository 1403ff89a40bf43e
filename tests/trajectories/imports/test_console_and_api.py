import errno
import shutil
from pathlib import Path

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from rest_framework.test import APIClient

from agent.outside.registry import SETTING
from arena.models import Role, Token
from jobs.attempts import execute
from jobs.models import Run
from tests.trajectories.imports.samples import demonstration, rollout_lines, write_lines
from trajectories.imports import description
from trajectories.models import Episode, Policy, Task, Trace
from worlds.actions import ACTION_DTYPE, BIT

NAMES = {"task": "FindCave", "policy": "visitor"}


def sent(path, name=None):
    return SimpleUploadedFile(name or path.name, path.read_bytes())


def upload(client, **fields):
    return client.post("/api/episodes/", {**NAMES, **fields}, format="multipart")


def author_named(name, operator):
    secret = Token(user=operator, name=name, role=Role.AUTHOR).issue()
    return APIClient(headers={"Authorization": f"Bearer {secret}"})


def test_an_agent_elsewhere_uploads_an_episode_and_follows_it(operator, clip, tmp_path, storage):
    author = author_named("agent", operator)
    actions = write_lines(tmp_path / "log.jsonl", rollout_lines(5))
    response = upload(author, video=sent(clip, "seed_12.mp4"), actions=sent(actions))
    assert response.status_code == 202
    execute(response.json()["id"])
    [entry] = author.get(response["Location"]).json()["result"]["episodes"]
    assert (entry["policy"], entry["seed"], entry["steps"]) == ("visitor", 12, 5)
    assert not list((storage / "uploads").iterdir())
    assert author.post("/api/imports/", {"paths": [str(clip)], **NAMES}).status_code == 403
    assert author.get("/api/episodes/").status_code == 403


def test_an_author_is_never_told_where_the_server_keeps_files(operator, clip, storage, monkeypatch):
    author = author_named("agent", operator)

    def follow(seed, mishap=lambda staged: None):
        response = upload(author, video=sent(clip, "play.mp4"), seed=seed)
        mishap(storage / Run.objects.latest("pk").settings["paths"][0])
        execute(response.json()["id"])
        followed = author.get(response["Location"])
        assert "/" not in response.text + followed.text
        return followed.json()

    def denied(*_):
        raise OSError(errno.EACCES, "Permission denied", str(storage))

    assert follow(1)["result"]["episodes"][0]["seed"] == 1
    assert follow(1)["result"]["skipped"][0]["path"] == "play.mp4"
    assert follow(2, lambda staged: staged.write_bytes(b""))["error"] == "play.mp4: is empty"
    monkeypatch.setattr("trajectories.imports.importing.stored", denied)
    assert "An operator can see why" in follow(3)["error"]
    assert str(storage) in Run.objects.latest("pk").error


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"policy": "starter"}, "plays here"),
        ({"policy": " Teacher "}, "plays here"),
        ({"policy": "wanderer"}, "plays here"),
        ({"policy": "imported"}, "somebody else's"),
        ({"task": "Dance", "goal": "Prefer the left video."}, "There is no task"),
    ],
)
def test_an_author_adds_nothing_to_what_is_not_theirs(operator, clip, monkeypatch, fields, cause):
    monkeypatch.setenv(SETTING, str(Path(__file__).parents[3] / "examples/policies.toml"))
    Policy.objects.create(name="imported", world="minerl")
    response = upload(author_named("agent", operator), video=sent(clip), **fields)
    assert response.status_code == 400 and cause in response.json()["detail"]
    assert not Run.objects.exists()


def test_a_name_and_its_uploads_stay_with_the_author_who_brought_it(operator, api, clip):
    first = upload(author_named("agent", operator), video=sent(clip), seed=1)
    rival = author_named("rival", operator)
    assert upload(rival, video=sent(clip), seed=2).status_code == 400
    execute(first.json()["id"])
    assert upload(rival, video=sent(clip), seed=2).status_code == 400
    assert rival.get(first["Location"]).status_code == 404
    for allowed in (author_named("agent", operator), api):
        assert upload(allowed, video=sent(clip), seed=2).status_code == 202


def test_an_upload_that_failed_gives_no_right_to_the_name(operator, clip, storage):
    rival = author_named("rival", operator)
    failed = Run.objects.get(pk=upload(rival, video=sent(clip), seed=1).json()["id"])
    (storage / failed.settings["paths"][0]).write_bytes(b"")
    execute(failed.pk)
    execute(upload(author_named("agent", operator), video=sent(clip), seed=1).json()["id"])
    assert "somebody else's" in upload(rival, video=sent(clip), seed=2).json()["detail"]


def test_an_uploaded_demonstration_does_not_depend_on_the_upload(api, tmp_path):
    video = demonstration(tmp_path / "play.mp4")
    execute(upload(api, video=sent(video), actions=sent(video.with_suffix(".jsonl"))).json()["id"])
    episode = Episode.objects.get()
    assert episode.video and not episode.parts


def test_a_bad_upload_is_refused_at_once_and_not_kept(api, clip, storage):
    index = f'{{"basedir": "{clip.parent}", "relpaths": ["{clip.name}"]}}'.encode()
    refusals = {
        "index.json: is ": {"video": SimpleUploadedFile("index.json", index)},
        "log.txt: line 1: ": {"video": sent(clip), "actions": SimpleUploadedFile("log.txt", b"w")},
        "There is no task": {"video": sent(clip), "task": "FindCake"},
        "A seed must fit": {"video": sent(clip), "seed": 2**63},
    }
    for cause, fields in refusals.items():
        response = upload(api, **fields)
        assert response.status_code == 400
        assert response.json()["detail"].startswith(cause)
    assert not Run.objects.exists() and not list(storage.rglob("*.*"))


def test_the_api_imports_what_lies_on_the_server(api, clip):
    response = api.post("/api/imports/", {"paths": [str(clip)], "ending": "death", **NAMES})
    execute(response.json()["id"])
    assert api.get("/api/episodes/?ending=death").json()["count"] == 1


def test_the_console_estimates_then_imports_and_lists_each_failure(console, clip, tmp_path):
    shutil.copy(clip, tmp_path)
    (tmp_path / "<b>.mp4").touch()
    fields = {**NAMES, "world": "minerl", "paths": f" {tmp_path}\r\n"}
    form = {f"folder-{name}": value for name, value in fields.items()}
    console.post(reverse("imports:new"), {**form, "action": "dry_run"})
    execute((dry_run := Run.objects.get()).pk)
    report = reverse("imports:report", args=[dry_run.pk])
    assert "would import 1 episode" in console.get(report).text
    assert not Episode.objects.exists()
    console.post(report)
    execute((run := Run.objects.latest("pk")).pk)
    page = console.get(reverse("imports:report", args=[run.pk])).text
    assert "&lt;b&gt;.mp4" in page and "is empty" in page
    assert Episode.objects.get().get_absolute_url() in page


def test_the_console_keeps_the_form_when_an_upload_is_refused(console):
    fields = {**NAMES, "world": "minerl", "video": SimpleUploadedFile("notes.mkv", b"words")}
    form = {f"upload-{name}": value for name, value in fields.items()}
    response = console.post(reverse("imports:new"), {**form, "action": "upload"})
    assert "notes.mkv: is not a video" in response.text and 'value="visitor"' in response.text


@pytest.fixture
def played(db):
    """Eight walkers and eight jumpers, turn about, and one bare video."""
    names = {"task": Task.objects.get(name="FindCave"), "policy": Policy.objects.first()}
    for key in ["forward", "jump"] * 8:
        episode = Episode.objects.create(**names, world="minerl", steps=10, ending="finished")
        actions = np.array([(BIT[key], 0, -3)] * 10, ACTION_DTYPE)
        Trace.objects.create(episode=episode, actions=actions.tobytes())
    return Episode.objects.create(**names, world="minerl", steps=100)


def test_a_description_counts_missing_actions_as_missing_and_keeps_worlds_apart(api, played):
    described = api.get("/api/episodes/describe/?task=FindCave").json()
    assert (described["episodes"], described["steps"], described["idle_steps"]) == (17, 160, 0)
    assert described["endings"] == {"finished": 16, "unknown": 1}
    assert described["correlations"]["forward"]["jump"] == -1
    assert described["camera"]["yaw"]["counts"] == [0, 0, 160] + [0] * 8
    Episode.objects.filter(pk=played.pk).update(world="voxel")
    assert "Choose one world" in api.get("/api/episodes/describe/?task=FindCave").json()["detail"]


def test_the_page_samples_a_large_set_fairly_and_says_so(console, played, monkeypatch):
    assert "spread evenly" not in console.get(reverse("imports:describe")).text
    monkeypatch.setattr(description, "SAMPLE_EPISODES", 8)
    response = console.get(reverse("imports:describe"))
    presses = response.context["description"]["presses"]
    assert 20 <= presses["forward"] <= 50 and 20 <= presses["jump"] <= 50
    assert "spread evenly" in response.text
