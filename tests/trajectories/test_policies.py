import hashlib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from trajectories.catalogue import find_policy, find_task
from trajectories.checkpoints import register_checkpoint
from trajectories.lineage import family_tree
from trajectories.models import Policy


def upload(data):
    return SimpleUploadedFile("mine.safetensors", data)


def test_an_uploaded_checkpoint_comes_back_byte_for_byte(console, api, tiny_checkpoint):
    data = tiny_checkpoint.read_bytes()
    sent = {"name": 'é"; <i>', "parent": "starter", "checkpoint": upload(data)}
    made = api.post("/api/policies/", sent, format="multipart").json()
    assert (made["parent"], made["sha256"]) == ("starter", hashlib.sha256(data).hexdigest())
    assert api.get(f"/api/policies/{made['id']}/checkpoint/").getvalue() == data
    page = console.post("/policies/new/", {"name": "by-page", "checkpoint": upload(data)})
    assert console.get(f"{page.url}checkpoint/").getvalue() == data
    assert "é&quot;; &lt;i&gt;" in console.get("/policies/").text


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("starter", lambda data: data, "already a policy named"),
        ("cut", lambda data: data[:-10], "not in safetensors format"),
        ("pickle", lambda data: b"\x80\x04K\x01.", "not in safetensors format"),
    ],
)
def test_a_bad_upload_is_refused_and_leaves_nothing(
    console, settings, tmp_path, tiny_checkpoint, name, spoil, cause
):
    settings.MEDIA_ROOT = tmp_path
    sent = {"name": name, "checkpoint": upload(spoil(tiny_checkpoint.read_bytes()))}
    assert cause in console.post("/policies/new/", sent).text
    assert Policy.objects.count() == 4 and not list(tmp_path.iterdir())


def test_a_policy_stands_under_its_parent(db, tiny_checkpoint):
    starter = find_policy("starter")
    first = register_checkpoint("first", tiny_checkpoint, parent=starter)
    register_checkpoint("second", tiny_checkpoint, parent=starter)
    grandchild = register_checkpoint("grandchild", tiny_checkpoint, parent=first)
    family = [(0, "starter"), (1, "first"), (2, "grandchild"), (1, "second")]
    assert [(depth, policy.name) for depth, policy in family_tree(grandchild)] == family
    everybody = [*family, (0, "coach"), (0, "teacher"), (0, "random")]
    assert [(depth, policy.name) for depth, policy in family_tree()] == everybody


def test_an_operator_adds_a_task_once_whatever_its_spelling(console, api):
    console.post("/tasks/", {"name": " BuildGate ", "goal": "Build a gate."})
    assert find_task("buildgate").goal == "Build a gate."
    for taken in ("BUILDGATE", "MineRLBasaltFindCave-v0"):
        assert "already a task" in api.post("/api/tasks/", {"name": taken}).json()["detail"]
    assert api.post("/api/tasks/", {"name": "BuildPillar"}).json()["built_in"] is False
