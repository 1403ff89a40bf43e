import pytest

from jobs.attempts import claim
from jobs.models import Job, State, Worker, ago
from jobs.queueing import create_jobs, send
from jobs.recovery import MESSAGES_AHEAD, Sweeper, send_waiting, take_back_lapsed, unserved


def test_a_lapsed_job_is_sent_again_until_it_is_out_of_attempts(each_database, queued, sent):
    run = queued()
    for _ in range(3):
        assert claim(run.pk)
        take_back_lapsed(Job.objects.all())
        assert Job.objects.get().state == State.RUNNING
        Job.objects.update(heartbeat_at=ago(1.1))
        take_back_lapsed(Job.objects.all())
        send_waiting()
    run.refresh_from_db()
    assert (sent, run.state) == ([run.pk] * 3, State.FAILED)
    assert "each of 3 attempts" in run.error


@pytest.mark.parametrize(("idle", "messages"), [(True, 2), (False, 1)])
def test_a_waiting_job_is_sent_again_only_past_an_idle_worker(
    transactional_db, queued, sent, idle, messages
):
    queued()
    Job.objects.update(sent_at=ago(1))
    Worker.objects.create(name="one", queue="default", seen_at=ago(0), idle=idle)
    send_waiting()
    send_waiting()
    assert len(sent) == messages


def test_a_long_list_reaches_the_broker_in_order_and_never_floods_it(transactional_db, sent):
    jobs = create_jobs("rollout", [{}] * (MESSAGES_AHEAD + 100))
    send(jobs)
    send_waiting()
    send_waiting()
    assert len(sent) == MESSAGES_AHEAD
    Job.objects.filter(pk__in=sent[:200]).update(state=State.DONE)
    send_waiting()
    assert sent == [job.pk for job in jobs]


def test_no_worker_is_blamed_for_a_silence_that_the_sweep_shared(db, queued, monkeypatch):
    claim(queued().pk)
    Job.objects.update(heartbeat_at=ago(5))
    sweeper, states = Sweeper(), []
    for now in (1000, 1010, 1200, 1210, 1220):  # an outage after the second sweep
        monkeypatch.setattr("jobs.recovery.time.time", lambda now=now: now)
        sweeper.sweep()
        states.append(Job.objects.get().state)
    assert states == [State.RUNNING] * 4 + [State.QUEUED]


def test_a_queue_is_unserved_until_a_live_worker_takes_it(db, queued):
    queued()
    Worker.objects.create(name="elsewhere", queue="train", seen_at=ago(0))
    Worker.objects.create(name="dead", queue="default", seen_at=ago(1))
    assert unserved(Job.objects.all()) == ["default"]
    Worker.objects.create(name="alive", queue="default", seen_at=ago(0))
    assert unserved(Job.objects.all()) == []
