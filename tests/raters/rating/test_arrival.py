import pytest
from django.core.files.storage import default_storage
from django.test import Client

from raters import curating, enrolling
from raters.models import Enrolment, Judgment, Rater
from raters.serving.answers import SIDES
from raters.studies import set_state
from tests.fixtures.studies import Sitter, make_study

pytestmark = pytest.mark.django_db
FROM_PROLIFIC = "?PROLIFIC_PID=5f8a&STUDY_ID=study&SESSION_ID=session"


def link(study):
    return f"/join/{enrolling.invite(study).token}/"


def arrive(study, url, playback="works", **consent):
    guest = Sitter(study, Client())
    assert "Playback check" in guest.client.post(url, consent, follow=True).text
    guest.client.post(f"{guest.url}instructions/", {"playback": playback})
    return guest


def ending(sitter):
    sitter.send()
    return sitter.client.get(f"{sitter.url}end/").text


def test_a_signed_in_user_rates_at_once(console):
    study = make_study()
    assert "Left is better" in console.get("/rate/", follow=True).text
    assert len(Sitter(study, console).tokens) == 2


@pytest.mark.parametrize(
    "settings", [{"invitation_only": True}, {"draft": True}, {"simulated": True}]
)
def test_an_account_alone_opens_no_study_that_is_not_for_it(console, settings):
    study = make_study(**settings)
    assert "Nothing to rate yet" in console.get("/rate/").text
    assert console.get(f"/rate/{study.key}/").status_code == 404


def test_no_pair_is_given_before_consent_and_the_playback_check(console):
    study = make_study(consent="Approved by the ethics board.")
    sitter = Sitter(study, console)
    assert "Approved by the ethics board." in console.get(sitter.url, follow=True).text
    console.post(f"{sitter.url}instructions/", {"playback": "works"})
    assert not sitter.send()["pairs"]
    console.post(f"{sitter.url}consent/")
    assert not sitter.send()["pairs"]
    console.post(f"{sitter.url}instructions/", {"playback": "works"})
    assert sitter.send()["pairs"]


def test_opening_an_invitation_stores_nothing_until_the_rater_agrees(client):
    assert "I agree" in client.get(link(make_study()) + FROM_PROLIFIC).text
    assert not Rater.objects.exists()


def test_a_prolific_rater_finishes_and_gets_the_code_again_from_another_browser():
    study = make_study(quota=2)
    url = link(study) + FROM_PROLIFIC
    guest = arrive(study, url).answer_all("a")
    leaving = f"https://app.prolific.com/submissions/complete?cc={study.completion_code}"
    assert leaving in ending(guest)
    enrolling.revoke(study.invitations.get())
    elsewhere = Sitter(study, Client())
    elsewhere.client.get(url)
    assert leaving in ending(elsewhere)
    assert (Enrolment.objects.get().prolific_id, Judgment.objects.count()) == ("5f8a", 2)


def test_a_prolific_id_alone_does_not_open_somebody_elses_place(client):
    study = make_study()
    url = link(study)
    arrive(study, url + FROM_PROLIFIC)
    assert client.get(f"{url}?PROLIFIC_PID=5f8a").status_code == 400
    assert client.get(url + "?PROLIFIC_PID={{%PROLIFIC_PID%}}").status_code == 400


def test_a_second_submission_gets_no_code_for_the_work_of_the_first():
    study = make_study(quota=2)
    url = link(study) + FROM_PROLIFIC
    guest = arrive(study, url).answer_all("a")
    again = guest.client.get(url.replace("=session", "=another"), follow=True)
    assert again.status_code == 400 and "return this one" in again.text
    assert guest.client.get(url).status_code == 302 and study.completion_code in ending(guest)


def test_two_participants_on_one_browser_are_two_raters():
    study = make_study()
    url = link(study)
    arrive(study, url + FROM_PROLIFIC).client.post(f"{url}?PROLIFIC_PID=other")
    assert sorted(Rater.objects.values_list("enrolments__prolific_id")) == [("5f8a",), ("other",)]


def test_an_expired_invitation_lets_nobody_new_in(client):
    study = make_study()
    url = link(study)
    enrolling.revoke(study.invitations.get())
    assert client.post(url).status_code == 410 and not Rater.objects.exists()


def test_every_ending_gives_its_code():
    study = make_study(seeds=2, quota=5)
    url = link(study)
    assert study.completion_code in ending(arrive(study, url).answer_all("a"))
    assert study.screen_out_code in ending(arrive(study, url, playback="fails"))

    leaver = arrive(study, url)
    leaver.answer("a")
    leaver.client.post(f"{leaver.url}end/")
    assert study.partial_code in ending(leaver)
    leaver.client.post(f"{leaver.url}end/", {"resume": ""})
    assert leaver.send()["pairs"]

    set_state(study, "paused")
    assert study.partial_code in ending(leaver) and "paused" in ending(leaver)


def test_no_code_is_shown_while_there_is_work():
    study = make_study(quota=2)
    guest = arrive(study, link(study))
    guest.answer("a")
    page = guest.client.get(f"{guest.url}end/", follow=True).text
    assert study.completion_code not in page and "Left is better" in page


@pytest.mark.parametrize(
    ("choice", "outcome"), [("b", "working"), ("a", "screened_out"), ("broken", "screened_out")]
)
def test_practice_comes_first_gives_feedback_and_screens(choice, outcome):
    study = make_study(seeds=5, pass_mark=0.5)
    for pair in study.pairs.filter(seed__lt=2):
        curating.set_role(pair, "practice", "b", "One of them stops in a cave.")
    guest = arrive(study, link(study))
    assert [pair["practice"] for pair in guest.send()["pairs"]] == [True, True]
    for token in guest.tokens:
        receipt = guest.answer(choice, token)
        if choice != "broken":
            assert receipt["message"] == "One of them stops in a cave."
            guest.answer(receipt["expected"], token, revision=2)  # too late to help
    assert (guest.turn["outcome"], guest.turn["answered"]) == (outcome, 0)
    assert not any(pair["practice"] for pair in guest.turn["pairs"])


def test_consent_to_release_is_off_unless_given_and_can_be_withdrawn():
    study = make_study()
    url = link(study)
    arrive(study, url).answer("a")
    willing = arrive(study, url, release="on")
    willing.answer("a")
    assert list(Judgment.objects.order_by("pk").values_list("releasable", flat=True)) == [
        False,
        True,
    ]
    willing.client.post(f"{willing.url}consent/")
    assert not Judgment.objects.filter(releasable=True).exists()


def test_a_video_address_serves_ranges_to_its_own_rater_only(films, client, console):
    study = make_study(videos=films)
    owner = arrive(study, link(study))
    url = owner.send()["pairs"][0]["left"]["url"]
    part = owner.client.get(url, headers={"Range": "bytes=4-7"})
    assert (part.status_code, part.getvalue()) == (206, b"ftyp")
    assert owner.client.get(url, headers={"Range": "bytes=99999999-"}).status_code == 416
    whole = owner.client.get(url).getvalue()
    assert b"avc1" in whole and whole.index(b"moov") < whole.index(b"mdat")
    for other in (client, console, Sitter(study).client, arrive(study, link(study)).client):
        assert other.get(url).status_code == 404


def test_each_side_shows_the_clip_that_an_answer_for_it_is_stored_as(films, each_database):
    study = make_study(seeds=20, videos=films)
    sitter, film_a = Sitter(study), default_storage.open(films[0]).read()
    while sitter.tokens:
        pair = sitter.turn["pairs"][0]
        [side] = [s for s in SIDES if sitter.client.get(pair[s]["url"]).getvalue() == film_a]
        sitter.answer(side)
    assert set(study.judgments.values_list("swapped", "verdict")) == {(False, "a"), (True, "a")}


def test_a_rater_is_refused_the_operators_pages_and_the_leaderboard():
    study = make_study()
    pages = ["/leaderboard/", "/episodes/", "/raters/", "/api/studies/", "/api/leaderboard/"]
    pages += [
        f"/studies/{study.pk}/{page}" for page in ("", "pairs/", "payments.csv", "preview/rate/")
    ]
    for sitter in (Sitter(study), arrive(study, link(study))):
        for page in pages:
            response = sitter.client.get(page)
            assert response.status_code in (401, 403) or response.url.startswith("/sign-in/")
