import errno
import os
import subprocess
import sys
from contextlib import closing

import pytest
from django.core.files.storage import default_storage
from django.db import OperationalError, connection

from jobs.attempts import claim, execute
from jobs.models import Job, State, Worker, ago
from jobs.presence import Presence
from jobs.queueing import start_run
from jobs.recovery import take_back_lapsed
from trajectories.files import stored
from worlds.errors import UserError


@pytest.fixture
def worker():
    presence = Presence()
    presence.queues = ["default"]
    return presence


def fill_the_disk(attempt):
    raise OSError(errno.ENOSPC, "No space left on device", "/srv/frames")


def test_a_dead_workers_job_does_not_wait_behind_the_queue(db, queued, worker):
    order = []
    orphan, waiting = (queued(lambda at: order.append(at.job.pk) or {}) for _ in range(2))
    claim(orphan.pk)
    Job.objects.update(heartbeat_at=ago(2))
    take_back_lapsed(Job.objects.all())
    worker.execute(waiting.pk)
    assert order == [orphan.pk, waiting.pk]


def test_a_job_that_itself_fills_the_disk_stops_after_three_tries(db, queued, worker):
    run = queued(fill_the_disk)
    for _ in range(2):
        worker.execute(run.pk)
    run.refresh_from_db()
    assert (run.state, run.attempts, run.error) == (State.FAILED, 3, "The disk is full.")


def test_a_command_on_a_full_disk_says_so_and_does_not_wait(db, queued, monkeypatch):
    monkeypatch.setattr("jobs.attempts.short_of_room", lambda: True)
    queued(fill_the_disk)
    with pytest.raises(UserError, match=r"^The disk is full\.$"):
        start_run("trial", {}, queue=False)


def test_a_worker_pauses_in_mid_job_until_there_is_room(
    transactional_db, queued, worker, monkeypatch
):
    full, notes = [], []

    def make_room(_):
        notes.append(Job.objects.get().note)
        full.clear()

    monkeypatch.setattr("jobs.attempts.short_of_room", lambda: bool(full))
    monkeypatch.setattr("jobs.attempts.time.sleep", make_room)
    worker.execute(queued(lambda at: full.append(1) or at.progress(0.5) or {}).pk)
    assert notes == ["Waiting for room on the disk"]
    assert Job.objects.values_list("state", "attempts").get() == (State.DONE, 1)


def test_an_error_that_shows_after_the_disk_was_full_costs_nothing(
    transactional_db, queued, worker, monkeypatch
):
    full, tries = [], []

    def work(attempt):
        tries.append(attempt.job.attempts)
        if len(tries) == 1:
            full.append(1)
            attempt.progress(0.5)
            raise UserError("ffmpeg ended with status 1")
        return {}

    monkeypatch.setattr("jobs.attempts.short_of_room", lambda: bool(full))
    monkeypatch.setattr("jobs.attempts.time.sleep", lambda _: full.clear())
    run = queued(work)
    for _ in range(2):
        worker.execute(run.pk)
    assert (tries, Job.objects.get().state) == ([1, 1], State.DONE)


def test_the_console_says_when_jobs_wait_for_room(console, queued):
    queued()
    Worker.objects.create(name="one", queue="default", seen_at=ago(0), short_of_room=True)
    page = console.get("/runs/").text
    assert "is nearly full" in page and "No worker serves" not in page


@pytest.mark.parametrize("each_database", ["postgresql"], indirect=True)
def test_finished_work_is_written_after_an_outage_and_not_done_again(each_database, queued):
    def work(attempt):
        with closing(connection.copy()) as other:
            lost = connection.connection.get_backend_pid()
            other.cursor().execute("SELECT pg_terminate_backend(%s, 60000)", [lost])
        attempt.log(1, loss=1.0)
        return {}

    run = queued(work)
    execute(run.pk)
    assert (Job.objects.get().state, run.curves()) == (State.DONE, {"loss": [(1, 1.0)]})


def test_a_file_stays_when_nobody_knows_whether_its_row_was_committed(tmp_path):
    (tmp_path / "a.mp4").touch()
    with pytest.raises(OperationalError), stored(tmp_path / "a.mp4", "videos") as name:
        raise OperationalError("server closed the connection unexpectedly")
    assert default_storage.exists(name)


WORKER = """
import tempfile, jobs.scratch
jobs.scratch.adopt_scratch_folder()
print(tempfile.mkdtemp(), flush=True)
input()
"""


def test_a_killed_workers_scratch_goes_when_the_next_starts_and_a_live_ones_stays(tmp_path):
    def start():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        environment = os.environ | {"TMPDIR": str(tmp_path)}
        process = subprocess.Popen([sys.executable, "-c", WORKER], env=environment, **pipes)
        return process, tmp_path / process.stdout.readline().strip()

    (killed, left), (living, kept) = start(), start()
    killed.kill()
    killed.communicate()
    assert left.exists()
    start()[0].communicate("\n")
    assert (left.exists(), kept.exists()) == (False, True)
    living.communicate("\n")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("address", ["/runs/", "/api/runs/"])
def test_a_request_in_an_outage_is_told_to_come_again(console, address):
    def lose_jobs(execute, sql, *arguments):
        if "jobs_" in sql:
            raise OperationalError("server closed the connection unexpectedly")
        return execute(sql, *arguments)

    with connection.execute_wrapper(lose_jobs):
        response = console.get(address)
    assert (response.status_code, response["Retry-After"]) == (503, "5")
    assert "Try again" in response.text
