from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest
from django.db import connection

from jobs.attempts import Superseded, claim, execute
from jobs.models import Job, State
from jobs.presence import Presence
from jobs.queueing import cancel, retry, start_run
from tests.fixtures import wait_for
from trajectories.models import Task
from trajectories.rollouts import launch_batch
from worlds.errors import UserError


def fresh(run):
    run.refresh_from_db()
    return run


def test_of_many_claims_at_once_one_wins(each_database, queued):
    run, together = queued(), Barrier(8)

    def try_claim(_):
        together.wait()
        with closing(connection):
            return claim(run.pk)

    with ThreadPoolExecutor(8) as pool:
        assert sum(attempt is not None for attempt in pool.map(try_claim, range(8))) == 1
    assert fresh(run).attempts == 1


def test_a_message_delivered_twice_runs_the_job_once(db, queued):
    calls = []
    run = queued(lambda attempt: calls.append(1) or {"answer": 42})
    execute(run.pk)
    execute(run.pk)
    assert (calls, fresh(run).state, run.result) == ([1], State.DONE, {"answer": 42})


def test_a_stalled_attempt_cannot_write_over_its_successor(each_database, queued):
    run = queued()
    stalled = claim(run.pk)
    stalled.log(1, loss=9.0)
    Job.objects.update(state=State.QUEUED)
    successor = claim(run.pk)
    for write in (lambda: stalled.finish({"by": "stalled"}), lambda: stalled.log(2, loss=8.0)):
        with pytest.raises(Superseded):
            write()
    successor.log(1, loss=1.0, diverged=float("nan"))
    successor.finish({"by": "successor"})
    assert (fresh(run).result, run.curves()) == ({"by": "successor"}, {"loss": [(1, 1.0)]})


def test_the_heartbeat_goes_on_while_the_work_reports_nothing(transactional_db, queued, settings):
    settings.JOB_LEASE_SECONDS = 0.2

    def silent(attempt):
        wait_for(lambda: Job.objects.get().heartbeat_at > attempt.job.heartbeat_at, 10)
        return {}

    run = queued(silent)
    execute(run.pk)
    assert fresh(run).state == State.DONE


def test_a_cancelled_job_stops_at_its_next_report_and_can_be_retried(db, queued):
    reached = []

    def work(attempt):
        if not reached:
            cancel(Job.objects.all())
        reached.append("report")
        attempt.progress(0.5)
        reached.append("end")
        return {}

    run = queued(work)
    execute(run.pk)
    assert (reached, fresh(run).state) == (["report"], State.CANCELLED)
    assert retry(Job.objects.all()) == 1
    execute(run.pk)
    assert (fresh(run).state, run.attempts) == (State.DONE, 1)
    assert retry(Job.objects.all()) == cancel(Job.objects.all()) == 0


@pytest.mark.parametrize(
    ("error", "cause"),
    [(UserError("The disk is full."), "The disk is full."), (KeyError("x"), "KeyError: 'x'")],
)
def test_a_failure_keeps_its_cause_and_none_of_its_rows(db, queued, error, cause):
    def work(attempt):
        with attempt.writing():
            Task.objects.create(name="half-written")
            attempt.finish({})
            raise error

    queued(work)
    with pytest.raises(UserError) as raised:
        start_run("trial", {}, queue=False)
    assert str(raised.value) == Job.objects.get(state=State.FAILED).error == cause
    assert not Task.objects.filter(name="half-written").exists()


@pytest.mark.parametrize("each_database", ["postgresql"], indirect=True)
def test_losing_the_database_costs_no_attempt(each_database, queued):
    def work(attempt):
        connection.cursor().execute("SELECT pg_terminate_backend(pg_backend_pid())")

    run = queued(work)
    execute(run.pk)
    assert (fresh(run).state, run.attempts) == (State.QUEUED, 0)


@pytest.mark.parametrize("each_database", ["postgresql"], indirect=True)
def test_work_that_only_reports_progress_outlives_its_connection(each_database, queued):
    def work(attempt):
        with closing(connection.copy()) as other:
            lost = connection.connection.get_backend_pid()
            other.cursor().execute("SELECT pg_terminate_backend(%s, 60000)", [lost])
        attempt.progress(0.5)
        return {}

    run = queued(work)
    execute(run.pk)
    assert fresh(run).state == State.DONE


def test_cancelling_a_run_cancels_the_run_inside_it(db, queued):
    def work(attempt):
        if attempt.settings:
            cancel(Job.objects.filter(settings={}))
            attempt.progress(0.5)
        return start_run("trial", {"inner": True}, queue=False, watcher=attempt.progress).result

    execute(queued(work).pk)
    assert list(Job.objects.values_list("state", flat=True)) == [State.CANCELLED] * 2


def test_a_worker_that_is_leaving_starts_nothing(db, queued):
    run, presence = queued(), Presence()
    presence.leaving.set()
    presence.execute(run.pk)
    assert (fresh(run).state, run.attempts, run.sent_at) == (State.QUEUED, 0, None)


@pytest.mark.parametrize("each_database", ["postgresql"], indirect=True)
def test_cancelling_a_batch_never_undoes_a_job_that_is_just_finishing(each_database, sent):
    batch = launch_batch("FindCave", ["teacher"], [1])
    attempt = claim(batch.jobs.get().pk)

    def cancel_batch():
        with closing(connection):
            return cancel(batch.jobs.all())

    def blocked():
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
            return cursor.fetchone()[0]

    with ThreadPoolExecutor(1) as pool, attempt.writing():
        attempt.finish({})
        cancelled = pool.submit(cancel_batch)
        wait_for(blocked)
    assert (cancelled.result(), Job.objects.get().state) == (0, State.DONE)


def test_a_run_is_kept_when_the_broker_is_down(transactional_db, monkeypatch, caplog):
    from celery import Celery

    from benchmarks.servers import free_port

    unreachable = Celery(broker=f"redis://127.0.0.1:{free_port()}", set_as_current=False)
    monkeypatch.setattr("arena.celery.app", unreachable)
    assert fresh(start_run("encode", {})).state == State.QUEUED
    assert "The sweep will send it again" in caplog.text
