"""On a small file system in memory, mounted where only this test's own processes can see it."""

import errno
import os
import shutil
import subprocess
import sys

import pytest

from jobs.models import State, Worker
from tests.faults.conftest import LEASE
from tests.faults.scene import PATIENCE, open_scene
from tests.fixtures import require, wait_for

pytestmark = pytest.mark.slow

FILM = """
import pathlib, sys, numpy
from trajectories.video import encoding
with encoding(pathlib.Path(sys.argv[1], "video.mp4")) as write:
    write(numpy.random.default_rng(0).integers(0, 256, (360, 640, 3), "uint8"))
"""


@pytest.fixture
def private_mounts():
    command = ["unshare", "--user", "--map-root-user", "--mount"]
    allowed = shutil.which("unshare") and not subprocess.call([*command, "true"])
    require(allowed, "A private mount namespace")
    return command


def test_a_video_whose_end_does_not_fit_is_refused(private_mounts, tmp_path):
    script = 'mount -t tmpfs -o size=8k small "$2" && TMPDIR="$2" "$0" -c "$1" "$2"'
    command = [*private_mounts, "sh", "-c", script, sys.executable, FILM, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "could not be encoded: No space left on device" in done.stderr


def fill(path):
    with path.open("ab", buffering=0) as file, pytest.raises(OSError) as raised:
        while True:
            file.write(bytes(2**20))
    assert raised.value.errno == errno.ENOSPC


def test_a_full_disk(request, mode, private_mounts, tmp_path, django_db_blocker):
    """It starts itself again in a mount namespace, where PostgreSQL could not be started."""
    if "FAULT_MOUNTS" not in os.environ:
        services = request.getfixturevalue("services")
        environment = {f"FAULT_{name}": url for name, url in services.items()}
        again = [*private_mounts, sys.executable, "-m", "pytest", "-q", request.node.nodeid]
        done = subprocess.run(again, env=os.environ | environment | {"FAULT_MOUNTS": "private"})
        assert done.returncode == 0
        return

    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48m", "small", tmp_path], check=True)
    services = {name: os.environ.get(f"FAULT_{name}", "") for name in ("DATABASE_URL", "REDIS_URL")}
    seeds, filler = request.getfixturevalue("short_seeds"), tmp_path / "filler"
    with (
        django_db_blocker.unblock(),
        open_scene(tmp_path, seeds, tmp_path, **services, **LEASE) as scene,
        scene.at_work(),
    ):
        batch = scene.launch(2)
        scene.filming()
        fill(filler)
        if mode == "embedded":  # its database is on that disk
            scene.pause = 0.05
            wait_for(lambda: scene.failed_requests > 8, PATIENCE)
            scene.pause = 1.0

        # With less than the reserve free, raters go on and workers do not.
        os.truncate(filler, filler.stat().st_size - 4 * 2**20)
        wait_for(Worker.objects.filter(queue="rollout", short_of_room=True).exists, PATIENCE)
        scene.await_answers(8)
        assert scene.stack.api(f"batches/{batch.pk}/")["unserved_queues"] == ["rollout"]
        assert not batch.jobs.filter(state=State.FAILED).exists()
        filler.unlink()
