import hashlib
import json

import numpy as np
import pandas as pd
import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError
from hypothesis import given
from hypothesis import strategies as st

from raters.exchange import dataset
from raters.exchange.splits import held_out
from raters.models import Judgment, Pair, Rater, Study
from trajectories.catalogue import find_task, policy_named
from trajectories.imports.decoding import decode_video
from trajectories.models import Episode, Trace
from trajectories.video import encoding
from worlds.actions import ACTION_DTYPE, BIT

STEPS = 6
SHADES = {"good": 200, "poor": 40}


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    """Flat grey, one shade a policy, a little lighter at each step."""
    folder = tmp_path_factory.mktemp("videos")
    for name, shade in SHADES.items():
        with encoding(folder / name) as write:
            for step in range(STEPS):
                write(np.full((360, 640, 3), shade + 8 * step, np.uint8))
    return {name: (folder / name).read_bytes() for name in SHADES}


@pytest.fixture
def study(db, videos):
    """On each of five seeds, one rater prefers `good`, one ties, and one withheld consent."""
    task = find_task("FindCave")
    study = Study.objects.create(name="rated", task=task, world="minerl")
    raters = [Rater.objects.create(label=f"secret-{number}") for number in range(3)]
    actions = np.zeros(STEPS, ACTION_DTYPE)
    actions["keys"], actions["yaw"] = BIT["forward"], np.arange(STEPS)
    policies = {
        "policy_a": policy_named("poor", "minerl"),
        "policy_b": policy_named("good", "minerl"),
    }
    for seed in range(5):
        poor, good = (
            Episode.objects.create(
                **{"task": task, "policy": policy, "world": "minerl", "seed": seed, "steps": STEPS},
                **{"source": "A *lab*", "licence": "MIT", "fingerprint": str(seed)},
                video=ContentFile(videos[policy.name], "video.mp4"),
            )
            for policy in policies.values()
        )
        Trace.objects.create(episode=good, actions=actions.tobytes())
        start = 0 if seed else 3
        spans = {"start_a": start, "start_b": start, "stop_a": STEPS, "stop_b": STEPS}
        pair = Pair.objects.create(study=study, episode_a=poor, episode_b=good, **spans, **policies)
        for rater, verdict in zip(raters, ("b", "tie", "a"), strict=True):
            Judgment.objects.create(
                **{"study": study, "task": task, "pair": pair, "rater": rater, "seed": seed},
                **{"verdict": verdict, "swapped": seed % 2, "releasable": verdict != "a"},
                reason="secret words",
                **policies,
            )
    return study


@pytest.fixture
def folder(study, command, tmp_path):
    result = command("export_preferences", "--format", "dataset", "--out", tmp_path / "set")
    assert result["judgments"] == 10
    return tmp_path / "set"


def test_no_folder_holds_more_files_than_the_hub_takes(study, command, tmp_path, monkeypatch):
    assert dataset.FILES_A_FOLDER < 10_000
    monkeypatch.setattr(dataset, "FILES_A_FOLDER", 4)
    command("export_preferences", "--format", "dataset", "--out", folder := tmp_path / "set")
    held = {each.name: len(list(each.iterdir())) for each in folder.glob("clips*")}
    assert held == {"clips": 4, "clips-2": 4, "clips-3": 2}
    table = pd.read_parquet(folder / "data/judgments.parquet")
    named = table[["left_clip", "right_clip", "left_actions", "right_actions"]].stack().dropna()
    assert len(set(named)) == 15 and all((folder / name).is_file() for name in named)


def shades(path):
    return [frame.mean() for frame in decode_video(path, (64, 64))]


def test_datasets_loads_the_preferred_clip_as_chosen(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    from datasets import load_dataset

    loaded = load_dataset(str(folder), cache_dir=tmp_path / "cache")
    assert loaded.num_rows == {"train": 4, "test": 1}
    assert not set(loaded["train"]["seed"]) & set(loaded["test"]["seed"])
    rows = sorted((row for split in loaded.values() for row in split), key=lambda row: row["seed"])
    assert {(row["chosen"]["policy"], row["rejected"]["policy"]) for row in rows} == {
        ("good", "poor")
    }
    cut, whole = rows[:2]
    assert shades(folder / cut["chosen"]["clip"]) == pytest.approx([224, 232, 240], abs=3)
    assert shades(folder / whole["rejected"]["clip"]) == pytest.approx(range(40, 88, 8), abs=3)
    actions = pd.read_parquet(folder / cut["chosen"]["actions"])
    assert (
        list(actions.camera_yaw) == [3, 4, 5] and actions.forward.all() and not actions.jump.any()
    )
    assert cut["rejected"]["actions"] is None
    assert len(load_dataset(str(folder), "judgments", cache_dir=tmp_path / "cache")["train"]) == 10


def test_mlcroissant_validates_it_and_reads_its_records(folder):
    import mlcroissant

    records = list(mlcroissant.Dataset(folder / "croissant.json").records("judgments"))
    decided = [
        (r["judgments/left"], r["judgments/label"]) for r in records if r["judgments/label"] != 0.5
    ]
    assert len(records) == 10 and set(decided) == {(b"good", 1), (b"poor", 0)}


def test_it_holds_checksums_and_licences_and_nothing_private(folder, command):
    listed = dict(
        line.split("  ")[::-1] for line in (folder / "SHA256SUMS").read_text().splitlines()
    )
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != "SHA256SUMS"]
    assert listed == {
        str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in files
    }
    assert r"| Video | A \*lab\* | MIT |" in (folder / "README.md").read_text()
    table = pd.read_parquet(folder / "data/judgments.parquet")
    assert "secret" not in table.to_csv() and table.worker.nunique() == 2
    assert set(table.left_licence) == {"MIT"}
    with pytest.raises(CommandError, match="already there"):
        command("export_preferences", "--format", "dataset", "--out", folder)


def test_imported_table_is_released_only_with_consent_and_its_licence(imported, command, tmp_path):
    with pytest.raises(CommandError, match="source and licence"):
        imported(["a,b,left"], "--releasable")
    imported(["a,b,left"])
    imported(["a,b,left"], "--releasable", "--source", "A crowd", "--licence", "CC BY 4.0")
    command("export_preferences", "--format", "dataset", "--out", tmp_path / "set")
    metadata = json.loads((tmp_path / "set/croissant.json").read_text())
    assert metadata["isBasedOn"] == ["Judgments: A crowd (CC BY 4.0)"]
    assert pd.read_parquet(tmp_path / "set/data/train.parquet").chosen[0]["policy"] == "a"


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=1, max_size=25))
def test_splits_share_nothing_and_training_keeps_most(pairs):
    test = held_out(pairs)
    assert not set(np.array(pairs)[test].ravel()) & set(np.array(pairs)[~test].ravel())
    assert test.mean() < 0.5
