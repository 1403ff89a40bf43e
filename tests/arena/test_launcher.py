"""The real processes: web server, Celery workers and scheduler."""

import os
import signal
import socket
from urllib.request import urlopen

import pytest
from django.core.management import CommandError

from benchmarks.servers import alive, running_arena
from jobs.models import Job, State
from raters.models import Study
from tests.fixtures import wait_for
from trajectories.models import Batch


def test_the_demo_stops_whole_and_a_second_run_keeps_its_data(tmp_path, inside):
    with running_arena(tmp_path, "demo", "--workers=1") as first:
        wait_for(lambda: first.family("libx264"))
        processes = first.family()
    assert first.process.returncode == 0 and not alive(processes)
    assert "Traceback" not in first.log
    with inside(first):
        # Ctrl-C is no fault of the episode that was playing.
        assert not Job.objects.exclude(state=State.DONE).exclude(state=State.QUEUED, attempts=0)

    with running_arena(tmp_path, "demo", "--workers=0") as second, inside(second):
        assert urlopen(f"{second.url}/health/").read() == b"ok"
        wait_for(lambda: "Rate them at" in second.log)
        assert not second.password and Batch.objects.count() == Study.objects.count() == 1
        processes = second.family()
        os.kill(second.process.pid, signal.SIGKILL)
        wait_for(lambda: not alive(processes), 30)


def test_a_port_in_use_is_one_clear_line(command):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CommandError) as raised:
        command("serve", "--port", taken.getsockname()[1])
    assert "Address already in use. Try another --port." in str(raised.value)
