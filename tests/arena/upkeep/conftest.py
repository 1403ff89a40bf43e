import shutil
import tarfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.test import override_settings

from tests.fixtures.databases import using_database
from trajectories.files import store


@pytest.fixture
def install(tmp_path, transactional_db):
    """`with install("name"):` is another install, with a data folder of that name."""

    @contextmanager
    def enter(name, database_url=""):
        home = tmp_path / name
        home.mkdir(exist_ok=True)
        with (
            using_database(database_url or f"sqlite:///{home / 'arena.sqlite3'}"),
            override_settings(ARENA_HOME=home, MEDIA_ROOT=home / "files"),
        ):
            yield home

    return enter


@pytest.fixture
def first_version(tmp_path):
    """The data folder "old", as the project left it when each app had only its first migration.

    It has voxel episodes, imported videos, a checkpoint, a study that five scripted raters
    answered and revised, imported judgments, a reward model, an export and a queued rollout.
    """
    with tarfile.open(Path(__file__).with_name("first_version.tar.xz")) as archive:
        archive.extractall(tmp_path / "old", filter="data")
    shutil.copy(tmp_path / "old/arena.sqlite3", tmp_path / "untouched.sqlite3")
    return tmp_path / "untouched.sqlite3"


def everything():
    """Every row of every model, and every stored file."""
    found = {file.name: default_storage.open(file.name).read() for file in store.contents()}
    for model in apps.get_models(include_auto_created=True):
        found[model._meta.label] = [
            {
                key: bytes(value) if type(value) is memoryview else value
                for key, value in row.items()
            }
            for row in model._base_manager.order_by("pk").values()
        ]
    return found
