import io
import os
import re

import pytest
import schemathesis
from django.core import signals
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from rest_framework.test import APIClient

from arena.models import Token
from tests.arena.routes import FOR_OPERATORS, rows

EXAMPLES = int(os.environ.get("API_EXAMPLES", 5))  # for each operation


def client_with(secret):
    return APIClient(headers={"Authorization": f"Bearer {secret}"})


def test_a_token_is_shown_once_kept_hashed_and_can_be_revoked(console):
    secret = re.search(
        r"arena_[\w-]+", console.post("/api/", {"name": "ci", "role": "reader"}).text
    )[0]
    assert secret not in console.get("/api/").text + str(Token.objects.values().get())
    assert client_with(secret).get("/api/status/").status_code == 200
    console.post(f"/tokens/{Token.objects.get().pk}/revoke/")
    assert client_with(secret).get("/api/status/").status_code == 401


@pytest.mark.parametrize(
    ("role", "statuses"),
    [
        ("operator", [200, 200, 400, 400, 400, 400]),
        ("reader", [200, 200, 403, 403, 403, 403]),
        ("author", [200, 403, 400, 400, 403, 403]),
    ],
)
def test_a_token_does_only_what_its_role_allows(api, role, statuses):
    client = client_with(api.post("/api/tokens/", {"name": "ci", "role": role}).json()["secret"])
    reads = [client.get(f"/api/{name}/") for name in ("tasks", "judgments")]
    writes = [
        client.post(f"/api/{name}/") for name in ("policies", "episodes", "batches", "tokens")
    ]
    assert [response.status_code for response in reads + writes] == statuses


@pytest.mark.parametrize(("lost", "status"), [("is_staff", 403), ("is_active", 401)])
def test_a_token_ends_with_its_operators_rights(operator, command, lost, status):
    client = client_with(command("create_token", "ci")["token"])
    setattr(operator, lost, False)
    operator.save()
    assert client.get("/api/status/").status_code == status


def test_lists_come_in_pages(api):
    page = api.get("/api/policies/?page_size=2").json()
    rest = api.get(page["next"]).json()["results"]
    assert [each["name"] for each in page["results"] + rest] == [
        "starter",
        "coach",
        "teacher",
        "random",
    ]


@pytest.mark.parametrize(
    ("body", "refusal"),
    [
        ("[" * 32 + "]" * 32, "Expected a dictionary"),
        ("[" * 33 + "]" * 33, "32 deep at most"),
        ('{"a":' * 100_000, "32 deep at most"),
        (" " * 3_000_000, "at most 2.5 MB"),
        (f'{{"name": "long", "goal": "{"x" * 2_001}"}}', "no more than 2000 characters"),
    ],
    ids=["deep", "too deep", "far too deep", "too large", "too long"],
)
def test_json_past_a_limit_is_refused_by_name(api, body, refusal):
    response = api.post("/api/tasks/", body, content_type="application/json")
    assert response.status_code == 400 and refusal in response.text


@pytest.mark.parametrize("address", ["/api/policies/", "/policies/new/"])
def test_an_upload_past_the_limit_is_refused_unread(console, settings, address):
    response = console.post(address, CONTENT_LENGTH=str(settings.MAX_UPLOAD_BYTES + 1))
    assert response.status_code == 413 and "at most 2,048 MB" in response.text


def test_the_schema_is_valid_and_describes_every_view(db):
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=io.StringIO())


@pytest.fixture
def one_transaction():
    """As Django's own test client does: a request must not close the test's connection."""
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


def test_schemathesis_finds_no_server_error(operator, ids, one_transaction):
    schema = schemathesis.openapi.from_wsgi("/api/schema/", get_wsgi_application())
    schema.config.update(headers={"Authorization": f"Bearer {Token(user=operator).issue()}"})
    addresses = (address for _, address, _ in rows(FOR_OPERATORS, ids))
    real_ids = dict(re.findall(r"/api/([\w-]+)/(\d+)/", " ".join(addresses)))
    for operation in schema.get_all_operations():
        good, bad = map(operation.ok().as_strategy, schemathesis.GenerationMode)

        @hypothesis_settings(
            max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        @given(good | bad, st.booleans())
        def probe(case, made_up_id):
            if "{id}" in case.path and not made_up_id:  # or it would never get past the 404
                case.path_parameters["id"] = real_ids[case.path.split("/")[2]]
            with transaction.atomic():
                response = case.call()
                transaction.set_rollback(True)
            assert response.status_code < 500 and response.status_code != 401

        probe()
