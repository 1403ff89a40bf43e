"""The real processes: web server, Celery workers and scheduler."""

import os
import signal
import socket
from urllib.request import urlopen

import psutil
import pytest
from django.core.management import CommandError

from benchmarks.servers import running_arena
from jobs.models import ACTIVE, Job, State
from raters.models import Study
from tests.fixtures import wait_for
from trajectories.models import Batch


def family(stack):
    return psutil.Process(stack.process.pid).children(recursive=True)


def encoding_worker(stack):
    """A worker that is in the middle of an episode."""
    for process in family(stack):
        try:
            if "libx264" in process.cmdline():
                return process.parent()
        except psutil.Error:
            continue
    return None


def alive(processes):
    def lives(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(lives, processes))


@pytest.mark.parametrize("kind", ["embedded", "cluster"])
def test_a_batch_ends_with_exactly_its_episodes_though_a_worker_is_killed(
    request, kind, inside, short_seeds
):
    stack, seeds = request.getfixturevalue(kind), sorted(short_seeds[:3])
    order = ["--task=FindCave", "--policy=teacher", f"--seeds={','.join(map(str, seeds))}"]
    with inside(stack):
        wait_for(lambda: not Job.objects.filter(state__in=ACTIVE).exists())
        batch = Batch.objects.get(pk=stack.manage("rollout", *order, "--queue")["batch"])
        worker = wait_for(lambda: encoding_worker(stack))
        orphans = worker.children()
        worker.kill()
        wait_for(lambda: not batch.jobs.filter(state__in=ACTIVE).exists())

        assert set(batch.jobs.values_list("state", flat=True)) == {State.DONE}
        assert batch.jobs.filter(attempts__gt=1).exists()
        assert sorted(episode.seed for episode in batch.episodes.all()) == seeds
        assert all(episode.video.size for episode in batch.episodes.all())
    assert not alive(orphans)


def test_the_demo_stops_whole_and_a_second_run_keeps_its_data(tmp_path, inside):
    with running_arena(tmp_path, "demo", "--workers=1") as first:
        wait_for(lambda: encoding_worker(first))
        processes = family(first)
    assert first.process.returncode == 0 and not alive(processes)
    assert "Traceback" not in first.log
    with inside(first):
        # Ctrl-C is no fault of the episode that was playing.
        assert not Job.objects.exclude(state=State.DONE).exclude(state=State.QUEUED, attempts=0)

    with running_arena(tmp_path, "demo", "--workers=0") as second, inside(second):
        assert urlopen(f"{second.url}/health/").read() == b"ok"
        wait_for(lambda: "Rate them at" in second.log)
        assert not second.password and Batch.objects.count() == Study.objects.count() == 1
        processes = family(second)
        os.kill(second.process.pid, signal.SIGKILL)
        wait_for(lambda: not alive(processes), 30)


def test_a_port_in_use_is_one_clear_line(command):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CommandError) as raised:
        command("serve", "--port", taken.getsockname()[1])
    assert "Address already in use. Try another --port." in str(raised.value)
