import pytest
from django.core.management import CommandError
from django.test import Client

from arena.models import AuditEntry
from tests.arena.routes import readable
from tests.arena.test_api import client_with


def entries():
    fields = ("operator", "via", "action", "target", "details", "done")
    return list(AuditEntry.objects.order_by("pk").values_list(*fields))


def test_a_change_is_recorded_by_whichever_way_it_was_made(console, api, ids, command, monkeypatch):
    monkeypatch.setenv("SUDO_USER", "lab")
    state = f"/studies/{ids['study']}/state/"
    console.post(state, {"state": "paused"})
    made = api.post("/api/tokens/", {"name": "ci", "role": "reader"}).json()
    client_with(made["secret"]).delete(f"/api/tokens/{made['id']}/")
    command("create_token", "nightly", "--role=author")
    with pytest.raises(CommandError):
        command("create_token", "x", "--user=nobody")
    made_with = f"name=ci role=reader id={made['id']}"
    revoke = ("DELETE api:token-detail", f"/api/tokens/{made['id']}/")
    assert entries() == [
        ("operator", "console", "POST studies:state", state, "state=paused", True),
        ("operator", "token tests", "POST api:token-list", "/api/tokens/", made_with, True),
        ("operator", "token ci", *revoke, "status=403", False),
        ("lab", "command", "create_token", "", "name=nightly role=author", True),
        ("lab", "command", "create_token", "", "name=x user=nobody", False),
    ]


def test_of_reading_only_downloads_are_recorded(console, ids, command):
    for address in readable(ids):
        console.get(address)
    console.post("/api/", {"name": "no role"})
    command("status")
    taken = set(AuditEntry.objects.values_list("target", flat=True))
    assert {
        f"/studies/{ids['study']}/payments.csv",
        f"/leaderboard/export/{ids['export']}/",
    } < taken
    assert not taken & {"", "/", "/api/", "/runs/", "/api/judgments/"}


def test_operators_sessions_are_recorded_and_no_password_or_rater_is(operator, django_user_model):
    django_user_model.objects.create_user("rater", password="secret")
    for name, password in (("rater", "secret"), ("operator", "operator")):
        client = Client()
        client.post("/sign-in/", {"username": name, "password": password})
        client.post("/sign-out/")
    assert entries() == [
        ("operator", "console", "POST login", "/sign-in/", "", True),
        ("operator", "console", "POST logout", "/sign-out/", "", True),
    ]


def test_the_record_is_searched_as_text_and_by_operators_only(console, api, command):
    console.post("/api/", {"name": "<b>bold</b>\x1b[2J", "role": "reader"})
    reader = client_with(command("create_token", "ci", "--role=reader")["token"])
    page = console.get("/audit/?q=BOLD console").text
    assert "&lt;b&gt;bold" in page and "create_token" not in page
    [found] = command("audit", "bold")["entries"]
    assert "\x1b" not in str(AuditEntry.objects.get(pk=found["id"]))
    assert api.get("/api/audit/").json()["count"] == 2
    assert reader.get("/api/audit/").status_code == 403
