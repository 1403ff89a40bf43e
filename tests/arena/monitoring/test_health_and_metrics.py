from collections import defaultdict
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from arena.models import Role, Token
from arena.monitoring import health
from arena.monitoring.pulse import note_scheduler
from jobs.models import Job, State
from tests.arena.routes import FOR_OPERATORS, rows
from tests.fixtures.studies import Sitter, make_study


@pytest.fixture(autouse=True)
def nothing_remembered():
    health.latest.clear()
    yield
    health.latest.clear()


def samples(text):
    families = text_string_to_metric_families(text)
    return {
        (each.name, *each.labels.values()): each.value
        for family in families
        for each in family.samples
    }


def refused():
    raise OperationalError("password authentication failed for db.internal")


def test_a_server_that_cannot_store_is_alive_but_not_ready(client, db, settings, tmp_path):
    (tmp_path / "file").touch()
    settings.MEDIA_ROOT = tmp_path / "file/not-a-folder"
    assert client.get("/health/").status_code == 200
    response = client.get("/ready/")
    assert response.status_code == 503
    assert [name for name, passed in response.json().items() if not passed] == ["ready", "storage"]


def test_raters_are_still_served_without_the_broker(client, db, monkeypatch):
    monkeypatch.setattr(health, "_broker", refused)
    response = client.get("/ready/")
    assert response.status_code == 200 and response.json()["broker"] is False


def test_the_cause_of_a_failure_goes_to_the_log_only(client, db, monkeypatch, caplog):
    monkeypatch.setattr(health, "_database", refused)
    for response in map(client.get, ("/health/", "/ready/")):
        assert response.status_code == 503 and "db.internal" not in response.text
    assert "db.internal" in caplog.text


def test_a_monitors_token_reads_the_metrics_and_nothing_else(client, operator):
    bearer = {"Authorization": f"Bearer {Token(user=operator, role=Role.MONITOR).issue()}"}
    assert client.get("/api/metrics/", headers=bearer).status_code == 200
    for method, address, _ in rows(FOR_OPERATORS, defaultdict(int)):
        if address.startswith("/api/") and address not in ("/api/", "/api/metrics/"):
            assert client.generic(method, address, headers=bearer).status_code == 403, address


def test_metrics_give_queue_depth_job_age_judgments_and_failures(api):
    Sitter(make_study()).answer_all("a")
    for state in (State.QUEUED, State.QUEUED, State.RUNNING, State.FAILED, State.DONE):
        Job.objects.create(kind="rollout", queue="rollout", state=state)
    first = Job.objects.filter(pk=Job.objects.earliest("pk").pk)
    first.update(created_at=timezone.now() - timedelta(hours=1))
    note_scheduler()
    found = samples(api.get("/api/metrics/", headers={"Accept": "text/plain;version=0.0.4"}).text)
    assert 3600 <= found["arena_oldest_job_age_seconds", "rollout", "queued"] < 4200
    expected = {
        ("arena_jobs", "rollout", "queued"): 2,
        ("arena_jobs", "rollout", "running"): 1,
        ("arena_jobs", "train", "queued"): 0,
        ("arena_failed_jobs", "rollout"): 1,
        ("arena_workers", "scheduler"): 1,
        ("arena_workers", "rollout"): 0,
        ("arena_judgments_total", "people"): 4,
        ("arena_judgments_total", "simulated"): 0,
        ("arena_active_raters",): 1,
        ("arena_check_passed", "storage"): 1,
    }
    assert {key: found[key] for key in expected} == expected
