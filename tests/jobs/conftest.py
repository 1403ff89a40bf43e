import pytest

from jobs.kinds import KINDS, Kind
from jobs.queueing import start_run

current = None  # the function that the job under test runs


@pytest.fixture
def queued(monkeypatch, sent):
    """Queue a run of the given function."""

    def queue(function=lambda attempt: {}):
        monkeypatch.setattr("tests.jobs.conftest.current", function)
        return start_run("trial", {})

    monkeypatch.setitem(KINDS, "trial", Kind("tests.jobs.conftest.current", "Trial", "default"))
    monkeypatch.setattr("jobs.attempts.PROGRESS_INTERVAL", 0)
    return queue


@pytest.fixture
def sent(monkeypatch):
    """The ids that were given to the broker."""
    ids = []
    monkeypatch.setattr("jobs.queueing._publish", ids.extend)
    return ids
