import io
import json
from pathlib import Path

import pytest
from django.core.management import call_command
from django.test import Client
from hypothesis import settings as hypothesis_settings
from rest_framework.test import APIClient

from arena.models import Token
from tests.fixtures import require

pytest_plugins = [
    "tests.fixtures.browser",
    "tests.fixtures.buckets",
    "tests.fixtures.databases",
    "tests.fixtures.judgment_files",
    "tests.fixtures.minerl",
    "tests.fixtures.plays",
    "tests.fixtures.stacks",
    "tests.fixtures.studies",
]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def django_db_modify_db_settings_xdist_suffix():
    """Each test process has a data folder of its own, so its database needs no other name."""


@pytest.fixture(scope="session")
def shared_data():
    """Real public files, which lie beside the checkout and are no part of it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    return require(folder if folder.is_dir() else None, "../shared/data")


@pytest.fixture
def operator(db, django_user_model):
    return django_user_model.objects.create_user("operator", password="operator", is_staff=True)


@pytest.fixture
def console(operator):
    """A test client that is signed in as an operator."""
    client = Client()
    client.force_login(operator)
    return client


@pytest.fixture
def api(operator):
    """An API client with an operator's token."""
    secret = Token(user=operator, name="tests").issue()
    return APIClient(headers={"Authorization": f"Bearer {secret}"})


@pytest.fixture
def command(db):
    """Run a command in this process, and return what it prints under --json."""

    def run(*arguments):
        out = io.StringIO()
        call_command(*map(str, arguments), "--json", stdout=out)
        return json.loads(out.getvalue())

    return run
