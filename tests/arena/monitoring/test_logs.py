import json
import logging.config

import pytest
from django.conf import settings
from django.test import Client

from arena.monitoring.logs import logging_settings


@pytest.fixture
def json_log(capsys, monkeypatch):
    """A function that starts JSON logs, and gives one that reads them."""
    # dictConfig closes every handler, and absl's would take pytest's captured stream with it.
    monkeypatch.setattr(logging.config, "_clearExistingHandlers", lambda: None)
    root = logging.getLogger()
    handlers = root.handlers[:]

    def start():
        logging.config.dictConfig(logging_settings("json", "INFO"))
        return lambda: [json.loads(line) for line in capsys.readouterr().err.splitlines()]

    yield start
    logging.config.dictConfig(settings.LOGGING)
    root.handlers = handlers


def test_an_error_is_one_line_that_names_its_request_and_no_rater(db, json_log, monkeypatch):
    monkeypatch.setattr("raters.enrolling.studies_for_people", lambda: 1 / 0)
    read, client = json_log(), Client(raise_request_exception=False)
    response = client.get("/join/secret-token/?PROLIFIC_PID=secret-id")
    client.get("/health/")
    error, request = lines = read()
    assert "secret-" not in str(lines)
    assert error["level"] == "ERROR" and "ZeroDivisionError" in error["traceback"]
    assert error["request_id"] == request["request_id"] == response["X-Request-ID"]
    assert (request["route"], request["status"]) == ("/join/<slug:token>/", 500)
