"""Each fault on real processes. `scene.at_work()` asserts what must hold after every one."""

import socket
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from celery import Celery
from django.db import connection
from redis import Redis

from benchmarks import crowd
from jobs.models import Job, Run, State
from raters.simulation import simulate_raters
from raters.studies import create_study
from rewardmodel.models import RewardModel
from tests.faults.scene import PATIENCE
from tests.fixtures import wait_for
from trajectories.checkpoints import register_checkpoint
from trajectories.models import Policy
from trajectories.rollouts import play_batch

pytestmark = pytest.mark.slow

FLOOD = 64  # requests at once


def broker_file(scene):
    return scene.stack.home / "broker.sqlite3"


def test_killing_a_worker_in_an_encode(scene):
    episode = play_batch("FindCave", ["teacher"], scene.seeds[:1]).episodes.get()
    with scene.at_work():
        scene.stack.api(f"episodes/{episode.pk}/video/", {})
        scene.filming()
        scene.kill("worker", "rollout,minerl")
    job = Job.objects.get(kind="encode", settings__episode=episode.pk)
    assert job.state == State.DONE and job.attempts > 1 and episode.pk in scene.served
    assert not list(Path(scene.stack.environment["TMPDIR"]).rglob("*.mp4"))


def test_killing_a_worker_in_a_fit_and_in_a_tuning(scene, tiny_checkpoint):
    register_checkpoint("novice", tiny_checkpoint)
    play_batch("FindCave", ["teacher", "novice"], scene.seeds[:3])
    policies = ["teacher", "novice"]
    simulate_raters(create_study("simulated", "FindCave", policies, simulated=True, opinions=4), 12)
    orders = {
        "reward-models/": {"study": "simulated", "name": "reward"},
        "training/tune/": {
            "policy": "novice",
            "reward_model": "reward",
            "name": "new",
            "steps": 600,
        },
    }
    for address, order in orders.items():
        with scene.at_work():
            run = Run.objects.filter(pk=scene.stack.api(address, order)["id"])
            wait_for(run.exclude(note="", error="").exists, PATIENCE)
            scene.kill("worker", "train")
        assert (run.get().state, run.get().error) == (State.DONE, "")
        assert run.get().attempts > 1
        assert all(len(points) == len(dict(points)) for points in run.get().curves().values())
    assert RewardModel.objects.get().name == "reward"
    assert Policy.objects.get(parent__name="novice").name == "new"


def test_a_job_that_always_dies_stops_and_shows_why(scene):
    with scene.at_work():
        batch = scene.launch(1)
        for attempt in (1, 2, 3):
            wait_for(batch.jobs.filter(state=State.RUNNING, attempts=attempt).exists, PATIENCE)
            scene.kill("worker", "rollout,minerl")
        wait_for(batch.jobs.filter(state=State.FAILED).exists, PATIENCE)
        [failure] = scene.stack.api(f"batches/{batch.pk}/")["failures"]
        assert "died or hung on each of 3 attempts" in failure["cause"]
        assert not batch.episodes.exists()
        scene.stack.api(f"batches/{batch.pk}/retry/", {})
    assert batch.episodes.count() == 1


def test_losing_the_brokers_queue(scene, redis):
    with scene.at_work():
        batches = [scene.launch(3)]  # one is played, one is fetched ahead, and one waits
        if redis:
            with Redis.from_url(redis.url) as client:
                lost = client.llen("rollout")
            redis.close()
            batches.append(scene.launch(1))
            redis.start()
        else:
            with closing(sqlite3.connect(broker_file(scene), timeout=60)) as broker, broker:
                lost = broker.execute("DELETE FROM kombu_message WHERE visible").rowcount
    assert lost and all(batch.episodes.count() == len(batch.seeds) for batch in batches)
    assert not scene.failed_requests


def test_losing_the_database_for_longer_than_a_lease(request, scene, mode):
    with scene.at_work():
        batch = scene.launch(1)
        scene.filming()
        if mode == "cluster":
            postgres = request.getfixturevalue("postgres")
            postgres.control("stop", "immediate")
            time.sleep(6)
            postgres.control("start")
            connection.close()
            assert scene.failed_requests
        else:  # SQLite has no server, and is out of reach only while somebody holds it
            with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=60)) as holder:
                holder.execute("BEGIN EXCLUSIVE")
                time.sleep(6)
    assert batch.jobs.get().attempts == batch.episodes.count() == 1


def test_killing_the_web_server_in_the_middle_of_answers(scene, monkeypatch):
    monkeypatch.setattr(scene, "pause", 0.03)
    with scene.at_work():
        for _ in range(2):
            scene.await_answers(20)
            scene.kill("gunicorn")
    assert scene.failed_requests


def test_every_message_and_answer_delivered_twice(scene, redis):
    url = redis.url if redis else f"sqla+sqlite:///{broker_file(scene)}"
    for rater in scene.raters:
        rater.answer()
        assert rater.exchange(rater.acknowledged[-3:]) == rater.acknowledged[-3:]
    with scene.at_work(), Celery(broker=url, set_as_current=False) as sender:
        batch = scene.launch(1)
        job = batch.jobs.get()
        scene.filming()
        for queue in ("rollout", "default"):  # the second has an idle worker, to take it at once
            sender.send_task("jobs.execute", [job.pk], queue=queue)
    assert batch.jobs.get().attempts == batch.episodes.count() == 1


def test_one_raters_flood_starves_nobody(scene):
    port = scene.stack.port
    flooder = crowd.ScriptedRater(port, scene.study, crowd.sign_in(scene.study, "flooder"))
    unfinished = (
        f"POST /rate/{scene.study.key}/turn/ HTTP/1.1\r\nHost: localhost\r\n"
        f"Cookie: {flooder.headers['Cookie']}\r\nX-CSRFToken: {crowd.CSRF}\r\n"
        "Content-Type: application/json\r\nContent-Length: 99\r\n\r\n"
    )
    refused, done = [], threading.Event()

    def flood():
        while not done.is_set():
            try:
                flooder.exchange([])
            except RuntimeError as error:
                refused.append(str(error))
                done.wait(0.5)

    with scene.at_work(), ThreadPoolExecutor(FLOOD) as pool:
        with ExitStack() as stalled:
            for _ in range(20):  # answers whose bodies never come, more than Django has threads
                held = stalled.enter_context(socket.create_connection(("127.0.0.1", port)))
                held.sendall(unfinished.encode())
            scene.await_answers(8)
        floods = [pool.submit(flood) for _ in range(FLOOD)]
        try:
            wait_for(lambda: len(refused) > FLOOD, PATIENCE)
            scene.await_answers(8)
        finally:
            done.set()
    assert not any(each.exception() for each in floods) and not scene.failed_requests
    assert all(": 429 " in reply for reply in refused)
