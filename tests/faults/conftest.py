import shutil
from contextlib import closing

import pytest

from benchmarks.servers import Redis
from tests.faults.scene import open_scene
from tests.fixtures import require

LEASE = {"ARENA_JOB_LEASE_SECONDS": "4"}


@pytest.fixture(scope="module", params=["embedded", "cluster"])
def mode(request):
    return request.param


@pytest.fixture(scope="module")
def redis(mode):
    """One of its own, since it gets killed."""
    if mode == "embedded":
        yield None
    else:
        require(shutil.which("redis-server"), "Redis")
        with closing(Redis()) as server:
            yield server


@pytest.fixture(scope="module")
def services(request, redis):
    if redis is None:
        return {}
    database = request.getfixturevalue("postgres").create("migrated")
    return {"DATABASE_URL": database, "REDIS_URL": redis.url}


@pytest.fixture(scope="module")
def scene(services, tmp_path_factory, short_seeds, django_db_blocker):
    home, scratch = map(tmp_path_factory.mktemp, ("home", "scratch"))
    with (
        django_db_blocker.unblock(),
        open_scene(home, short_seeds, scratch, **services, **LEASE) as scene,
    ):
        yield scene
