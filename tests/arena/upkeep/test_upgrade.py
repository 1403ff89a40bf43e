"""What an earlier version made opens whole in this one."""

import sqlite3
from contextlib import closing

import pytest
from django.contrib.auth.models import User
from django.test import Client

from jobs.models import Run
from raters.models import Judgment, Study
from tests.fixtures.studies import Sitter
from trajectories.models import Batch, Episode, Policy

# `migrate` rewrites the built-in tasks' goals, and adds to these.
KEPT_UP_TO_DATE = {"django_migrations", "sqlite_sequence", "trajectories_task"}


def assert_it_opens(command):
    assert command("status")["judgments"] == 15
    [matchup] = command("leaderboard", "--study=colours")["matchups"]
    assert (matchup["policy"], matchup["wins"], matchup["losses"]) == ("red-agent", 8, 5)
    revised = Judgment.objects.filter(revision=2).earliest("pk")
    assert revised.earlier[0]["reason"] == 'Größer, «besser» 😀\n"quoted"\ttab'

    client = Client()
    client.force_login(User.objects.get(username="operator"))
    for page in ("/", "/rewards/", "/raters/", "/leaderboard/?study=colours"):
        assert client.get(page).status_code == 200, page
    for model in (Batch, Episode, Policy, Run, Study):
        for row in model.objects.all():
            assert client.get(row.get_absolute_url()).status_code == 200, row
    for episode in Episode.objects.exclude(video=""):
        assert b"ftyp" in client.get(f"/episodes/{episode.pk}/video/").getvalue()[:12]
    checkpoint = client.get(f"/policies/{Policy.objects.get(name='untrained').pk}/checkpoint/")
    assert len(checkpoint.getvalue()) == 110_300
    export = Run.objects.get(kind="export_preferences")
    assert client.get(f"/leaderboard/export/{export.pk}/").getvalue().count(b"red-agent") == 13

    User.objects.filter(is_staff=False).delete()  # or the new rater's name may be taken
    Sitter(Study.objects.get(name="colours")).answer_all("a")
    assert Judgment.objects.count() == 18


def test_the_first_versions_data_folder_opens_whole(first_version, install, command):
    with install("old") as home:
        command("status")
        with closing(sqlite3.connect(home / "arena.sqlite3")) as database:
            database.execute("ATTACH ? AS old", [str(first_version)])
            tables = database.execute("SELECT name FROM old.sqlite_master WHERE type = 'table'")
            for table in {name for [name] in tables} - KEPT_UP_TO_DATE:
                columns = database.execute(f"PRAGMA old.table_info({table})")
                names = ", ".join(f'"{column[1]}"' for column in columns)
                lost = f"SELECT {names} FROM old.{table} EXCEPT SELECT {names} FROM main.{table}"
                assert not database.execute(lost).fetchall(), table
        assert_it_opens(command)


@pytest.mark.slow
def test_a_backup_from_before_an_upgrade_restores_into_todays_postgresql(
    first_version, install, command, postgres, tmp_path
):
    with install("old") as home:
        command("backup", tmp_path / "backups")
    with closing(sqlite3.connect(home / "arena.sqlite3")) as database:
        newer = "SELECT name FROM django_migrations WHERE app = 'jobs' AND name > '0002'"
        assert not database.execute(newer).fetchall(), "a backup must not migrate"
    with install("new", postgres.create("migrated")):
        command("restore", tmp_path / "backups")
        assert_it_opens(command)
