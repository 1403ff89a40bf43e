import errno
import json
import math
import stat
import threading
from pathlib import Path
from uuid import uuid4

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import connection

from arena.upkeep import backup as backing_up
from benchmarks.made_up import fill
from jobs.models import CurvePoint, Run
from raters.models import Judgment, Rater
from tests.arena.upkeep.conftest import everything
from tests.fixtures.buckets import using_bucket
from trajectories.models import Episode, Series, Task


@pytest.fixture
def used(transactional_db, operator, settings, tmp_path):
    """Some of everything, with the values that a careless copy would change."""
    settings.ARENA_HOME, settings.MEDIA_ROOT = tmp_path, tmp_path / "files"
    (tmp_path / "secret-key").write_text("signs the guests' cookies")
    ids = fill(operator, 20)
    Judgment.objects.filter(pk=ids["judgment"]).update(
        reason="100% «süß» 😀\r\n\t\\N '%s'", seconds=0.1 + 0.2, seed=-(2**63), moments=[None]
    )
    CurvePoint.objects.create(run_id=ids["run"], name="", step=2**62, value=math.inf)
    Series.objects.create(episode_id=ids["episode"], name="bytes", data=bytes(range(256)))
    Run.objects.filter(pk=ids["run"]).update(token=uuid4(), result={"summary": "é", "n": 1e-300})
    return ids


def test_a_restore_gives_back_every_row_and_file(used, command, install, tmp_path):
    before = everything()
    made = Path(command("backup", tmp_path / "backups")["path"])
    assert stat.S_IMODE(made.stat().st_mode) == 0o700
    with install("new") as home:
        command("restore", tmp_path / "backups")
        assert everything() == before
        assert (home / "secret-key").read_text() == "signs the guests' cookies"
        assert stat.S_IMODE((home / "secret-key").stat().st_mode) == 0o600
        with pytest.raises(CommandError, match="already has studies, and restore overwrites"):
            command("restore", made)
        assert everything() == before


@pytest.mark.slow
def test_an_install_moves_whole_to_postgresql_and_a_bucket_and_back(
    used, command, install, postgres, bucket, tmp_path
):
    before = everything()
    command("backup", tmp_path / "out")
    with install("cluster", postgres.create()), using_bucket(bucket, tmp_path / "cache"):
        command("restore", tmp_path / "out")
        assert everything() == before
        command("backup", tmp_path / "back")
        assert Rater.objects.create().pk > max(row["id"] for row in before["raters.Rater"])
    with install("embedded"):
        command("restore", tmp_path / "back")
        assert everything() == before


@pytest.mark.slow
def test_a_row_that_postgresql_refuses_leaves_it_ready_for_another_try(
    used, command, install, postgres, tmp_path
):
    Task.objects.filter(pk=used["task"]).update(name="x" * 101)
    bad = command("backup", tmp_path / "backups")["path"]
    Task.objects.filter(pk=used["task"]).update(name="FindCave")
    command("backup", tmp_path / "backups")
    with install("cluster", postgres.create("migrated")):
        with pytest.raises(CommandError, match="refused a row of trajectories_task: value too"):
            command("restore", bad)
        assert not Judgment.objects.exists()
        command("restore", tmp_path / "backups")
        assert Judgment.objects.count() == 20


@pytest.mark.slow
def test_a_backup_is_of_one_moment_and_holds_up_no_writer(
    each_database, used, command, tmp_path, monkeypatch
):
    write_table = backing_up.write_table

    def add_rater():
        Rater.objects.create()
        connection.close()

    def while_raters_arrive(*arguments):
        writer = threading.Thread(target=add_rater)
        writer.start()
        writer.join()
        return write_table(*arguments)

    raters = Rater.objects.count()
    monkeypatch.setattr(backing_up, "write_table", while_raters_arrive)
    made = Path(command("backup", tmp_path / "backups")["path"])
    rows = json.loads((made / "manifest.json").read_text())["rows"]
    assert rows["raters_rater"] == raters and Rater.objects.count() == raters + len(rows)


def test_a_later_backup_shares_unchanged_files_and_changes_no_earlier_one(used, command, tmp_path):
    video, folder = Episode.objects.first().video.name, tmp_path / "backups"
    first = Path(command("backup", folder)["path"])
    default_storage.save("videos/new.mp4", ContentFile(b"new"))
    second = Path(command("backup", folder)["path"])
    assert (first / "files" / video).samefile(second / "files" / video)
    assert (second / "files/videos/new.mp4").read_bytes() == b"new"

    default_storage.delete(video)
    assert command("backup", folder)["missing"] == [video]
    assert command("restore", first, "--check")["files"] == 2


def test_a_backup_that_fails_leaves_nothing_to_mistake_for_one(
    used, command, tmp_path, monkeypatch
):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(CommandError, match="among the files to back up"):
        command("backup", tmp_path / "files/backups")
    monkeypatch.setattr("shutil.copyfileobj", full)
    with pytest.raises(CommandError, match=r"Cannot back up to .*No space left"):
        command("backup", tmp_path / "backups")
    assert not [path for path in (tmp_path / "backups").iterdir() if path.name != ".lock"]
    with pytest.raises(CommandError, match="There is no backup in"):
        command("restore", tmp_path / "backups")


def test_a_damaged_or_newer_backup_is_refused_before_anything_is_written(
    used, command, install, tmp_path
):
    made = Path(command("backup", tmp_path / "backups")["path"])
    table, manifest = made / "tables/raters_judgment.parquet", made / "manifest.json"
    video, listed = made / "files" / Episode.objects.first().video.name, manifest.read_bytes()
    faults = [
        (table, table.read_bytes()[:-1] + b"!", r"raters_judgment\.parquet is missing or damaged"),
        (video, b"", r"\.mp4 is missing or damaged"),
        (manifest, listed[:100], "is damaged, or no backup's"),
        (manifest, listed.replace(b"0001_initial", b"9999_next", 1), "from a newer version"),
        (manifest, listed.replace(b'"files/', b'"files/../../', 1), "outside the backup"),
    ]
    with install("new") as home:
        for path, damaged, refusal in faults:
            whole = path.read_bytes()
            path.write_bytes(damaged)
            with pytest.raises(CommandError, match=refusal):
                command("restore", made)
            path.write_bytes(whole)
        assert not connection.introspection.table_names() and not (home / "files").exists()
        with pytest.raises(CommandError, match="The database is empty"):
            command("backup", tmp_path / "backups")
