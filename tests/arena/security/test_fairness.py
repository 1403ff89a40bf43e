import pytest
from django.test import Client
from werkzeug.test import Client as WSGIClient

from arena.security.fairness import FairApplication
from arena.security.shares import ADDRESS, RATER, Share


@pytest.fixture
def server(transactional_db, settings):
    """The real application, in which a minute's share is a few requests' worth."""
    settings.RATER_CPU_SHARE = 0.0002
    return WSGIClient(FairApplication(), use_cookies=False)


@pytest.fixture
def cookie_of(django_user_model):
    def sign_in(name, **rights):
        client = Client()
        client.force_login(django_user_model.objects.get_or_create(username=name, **rights)[0])
        return f"sessionid={client.cookies['sessionid'].value}"

    return sign_in


def get(server, cookie="", address="192.0.2.1"):
    environ = {"REMOTE_ADDR": address}
    return server.get("/rate/", headers={"Cookie": cookie}, environ_base=environ, buffered=True)


def flood(request):
    return next(reply for n in range(5_000) if (reply := request(n)).status_code == 429)


def test_a_raters_flood_is_refused_without_the_database_and_costs_others_nothing(
    server, cookie_of, django_db_blocker
):
    flooder, other, operator = cookie_of("a"), cookie_of("b"), cookie_of("c", is_staff=True)
    refusal = flood(lambda _: get(server, flooder))
    assert int(refusal.headers["Retry-After"]) >= 1
    second_session = cookie_of("a")
    get(server, second_session)
    with django_db_blocker.block():
        assert get(server, second_session, "192.0.2.2").status_code == 429
    assert get(server, other).status_code == 200
    assert {get(server, operator).status_code for _ in range(30)} == {200}


def test_made_up_cookies_share_one_addresss_allowance(server, cookie_of):
    rater = cookie_of("a")
    get(server, cookie_of("loads the templates"))
    get(server, rater)
    flood(lambda n: get(server, f"sessionid={n:032}; rater={n}"))
    assert get(server, address="192.0.2.2").status_code == 302
    assert get(server, rater).status_code == 200


def test_responses_left_unread_block_only_their_own_rater(server, cookie_of, settings):
    settings.RATER_CPU_SHARE = 1
    hoarder = cookie_of("a")
    get(server, hoarder)
    unread = [server.get("/rate/", headers={"Cookie": hoarder}) for _ in range(RATER.responses)]
    assert get(server, hoarder).status_code == 429
    assert get(server, cookie_of("b")).status_code == 200
    for response in unread:
        response.close()
    assert get(server, hoarder).status_code == 200


def test_a_crowd_of_raters_at_one_address_is_not_taken_for_strangers(server, cookie_of):
    cookies = [cookie_of(f"rater-{number}") for number in range(ADDRESS.responses + 1)]
    unread = [server.get("/rate/", headers={"Cookie": cookie}) for cookie in cookies]
    assert {response.status_code for response in unread} == {200}


def test_a_share_holds_a_minutes_worth_and_refills(settings, monkeypatch):
    settings.RATER_CPU_SHARE = 0.01
    share = Share(RATER)
    monkeypatch.setattr("arena.security.shares.time.monotonic", lambda: 1_000)
    for _ in range(7):
        share.charge(0.1)
    assert share.wait == pytest.approx(10)
    monkeypatch.setattr("arena.security.shares.time.monotonic", lambda: 1_010.1)
    assert share.wait == 0
