from datetime import timedelta

import pytest
from axes.models import AccessAttempt, AccessLog
from django.db.models import F
from django.urls import get_resolver

from arena.security.strangers import client_network
from tests.arena.test_routes import routes


def attempt(client, password, address="/sign-in/", name="operator", **environ):
    form = {"username": name, "password": password, "next": "/"}
    return client.post(address, form, **environ).status_code


@pytest.mark.parametrize("address", ["/sign-in/", "/admin/login/"])
def test_five_wrong_passwords_lock_a_name_at_one_address_for_a_while(client, operator, address):
    assert [attempt(client, "wrong", address) for _ in range(5)] == [200] * 4 + [429]
    locked = client.post(address, {"username": "operator", "password": "operator"})
    assert locked.status_code == 429 and "Try again in 15 minutes" in locked.text
    assert attempt(client, "operator", address, HTTP_X_FORWARDED_FOR="192.0.2.9") == 429
    assert attempt(client, "operator", address, REMOTE_ADDR="192.0.2.1") == 302
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert attempt(client, "operator", address) == 302


def test_a_new_password_lifts_the_lock(client, operator, command):
    assert [attempt(client, "wrong") for _ in range(5)][-1] == 429
    assert attempt(client, command("create_operator")["password"]) == 302


def test_no_name_password_or_address_is_kept(client, operator):
    attempt(client, "hunter2", name="mistyped", REMOTE_ADDR="192.0.2.1")
    attempt(client, "operator")
    [kept] = map(str, AccessAttempt.objects.values())
    assert not any(word in kept for word in ("hunter2", "mistyped", "192.0.2.1"))
    assert not AccessLog.objects.exists()


@pytest.mark.parametrize(
    ("proxies", "forwarded", "network"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "192.0.2.66, 192.0.2.1", "192.0.2.1"),
        (2, "192.0.2.66, 192.0.2.1, 192.0.2.200", "192.0.2.1"),
        (1, "", "127.0.0.1"),
        (1, "unknown", "127.0.0.1"),
        (1, "2001:db8::17", "2001:db8::/64"),
        (1, "::ffff:192.0.2.1", "192.0.2.1"),
    ],
)
def test_only_our_own_proxies_say_where_a_client_is(settings, proxies, forwarded, network):
    settings.PROXIES = proxies
    environ = {"REMOTE_ADDR": "127.0.0.1", "HTTP_X_FORWARDED_FOR": forwarded}
    assert client_network(environ) == network


def test_no_route_makes_an_account_for_a_stranger(client, ids, django_user_model):
    before = django_user_model.objects.count()
    form = {"username": "new", "password": "long enough", "email": "new@example.org"}
    fixed = [route for route in routes(get_resolver().url_patterns) if "<" not in route]
    for route in (*fixed, "admin/auth/user/add/", f"join/{ids['invitation_token']}/"):
        client.post(f"/{route.rstrip('$')}", form)
    assert django_user_model.objects.count() == before
