import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from raters.console.forms import NewStudyForm
from raters.models import Judgment, Study
from tests.fixtures.studies import Sitter, add_episodes, make_study

pytestmark = pytest.mark.django_db


def filled_form(**changes):
    form = NewStudyForm()
    defaults = {field.name: field.value() for field in form if field.value() not in (None, False)}
    return (
        {"gold_share": 0, "repeat_share": 0, "pass_mark": 0, "min_watch_seconds": 0}
        | defaults
        | changes
    )


def test_an_operator_drafts_launches_and_changes_a_study(console):
    add_episodes("one", range(3)), add_episodes("two", range(3))
    question = {"name": "s", "task": "FindCave", "policies": ["one", "two"], "challenger": "two"}
    assert (
        "run backwards" in console.post("/studies/new/", filled_form(**question, seeds="3-1")).text
    )
    page = console.post("/studies/new/", filled_form(**question, seeds="1-2"), follow=True).text
    assert "Rater-minutes" in page and "Smallest win rate" in page
    study = Study.objects.get()
    assert (study.state, study.kind, study.pairs.count()) == ("draft", "duel", 2)
    assert "already a study" in console.post("/studies/new/", filled_form(**question)).text

    console.post(f"/studies/{study.pk}/state/", {"state": "open"})
    Sitter(study).answer("b")
    console.post(f"/studies/{study.pk}/settings/", filled_form(quota=7))
    study.refresh_from_db()
    assert (study.quota, study.answered, study.seeds) == (7, 1, [1, 2])
    assert "Undecided" in console.get(study.get_absolute_url()).text
    assert "cannot be deleted" in console.post(f"/studies/{study.pk}/delete/").text


def test_a_study_with_no_judgments_can_be_deleted(console):
    study = make_study()
    Sitter(study).send()
    assert console.post(f"/studies/{study.pk}/delete/").url == "/studies/"
    assert not Study.objects.exists()


def test_a_preview_stores_nothing(console, films):
    study = make_study(videos=films, draft=True)

    def rows():
        return [model.objects.count() for model in apps.get_app_config("raters").get_models()]

    before, url = rows(), f"/studies/{study.pk}/preview/"
    for step in ("consent", "instructions", "rate"):
        assert (
            "nothing that you do here is stored" in console.post(f"{url}{step}/", follow=True).text
        )
    pair = console.post(f"{url}turn/", {}, content_type="application/json").json()["pairs"][0]
    assert console.get(pair["right"]["url"])["Content-Type"] == "video/mp4"
    answers = {"answers": [{"token": pair["token"], "choice": "left"}]}
    assert console.post(f"{url}turn/", answers, content_type="application/json").json()["pairs"]
    assert rows() == before and not study.pairs.exclude(taken=0).exists()


def test_an_operator_picks_practice_and_examples_from_a_pair(console, films):
    study = make_study(videos=films)
    url = f"/studies/pairs/{study.pairs.first().pk}/"
    console.post(url, {"role": "practice", "expected": "b", "feedback": "It stops inside."})
    console.post(f"{url}example/", {"clip": "a", "good": "false", "note": "Never finds one."})
    sitter = Sitter(study)
    page = sitter.client.get(sitter.url, follow=True).text
    assert "Bad example.</strong> Never finds one." in page
    assert sitter.client.get(f"{sitter.url}examples/0/")["Content-Type"] == "video/mp4"
    sitter.client.post(f"{sitter.url}instructions/", {"playback": "works"})
    assert sitter.answer("a")["message"] == "It stops inside."


def test_pages_keep_their_query_count_and_a_raters_text_stays_text(console):
    study = make_study(seeds=3, reasons="optional", challenger="strong")
    sitter = Sitter(study)
    sitter.answer("a", reason="<script>alert(1)</script>")
    with_text = [
        f"/studies/pairs/{Judgment.objects.get().pair_id}/",
        sitter.rater.get_absolute_url(),
    ]
    pages = [*with_text, "/studies/", "/raters/", "/api/studies/", "/api/judgments/", "/api/pairs/"]
    pages += [f"/studies/{study.pk}/{page}" for page in ("", "pairs/", "quality/", "payments.csv")]

    def counts():
        for page in pages:
            assert console.get(page).status_code == 200
            with CaptureQueriesContext(connection) as queries:
                console.get(page)
            yield page, len(queries)

    few = dict(counts())
    make_study(seeds=6, name="another")
    for _ in range(3):
        Sitter(study).answer("a")
    assert dict(counts()) == few
    assert all("&lt;script&gt;alert(1)" in console.get(page).text for page in with_text)


def test_a_script_runs_a_study_from_draft_to_payment(api):
    add_episodes("one", range(3))
    [*_, episode] = add_episodes("two", range(3))
    new = {"name": "s", "task": "FindCave", "policies": ["one"], "challenger": "two", "draft": True}
    assert api.post("/api/studies/", new | {"seeds": "x"}).status_code == 400
    made = api.post("/api/studies/", new | {"opinions": 3}).json()
    url, study = f"/api/studies/{made['id']}/", Study.objects.get()
    assert api.get(f"{url}estimate/").json()["judgments"] == 9
    assert "/join/" in api.post("/api/invitations/", {"study": study.pk}).json()["url"]
    assert api.patch(url, {"state": "open", "hourly_pay": 20}).json()["state"] == "open"

    sitters = [Sitter(study).answer_all("b") for _ in range(3)]
    assert api.get(f"{url}result/").json()["win_rate"] == 1
    assert api.post(f"{url}gold/").json() == {"promoted": 3}
    pair = api.get(f"/api/pairs/?study={study.pk}&role=gold").json()["results"][0]
    assert api.patch(f"/api/pairs/{pair['id']}/", {"role": "work"}).json()["expected"] == ""
    example = {"study": study.pk, "episode": episode.pk, "good": True}
    assert api.post("/api/examples/", example).status_code == 201
    assert api.patch(f"/api/raters/{sitters[0].rater.pk}/", {"excluded": True}).json()["excluded"]
    assert api.get(f"{url}result/").json()["decided"] == 6
    assert len(api.get(f"{url}quality/").json()["raters"]) == 3
    assert [row["excluded"] for row in api.get(f"{url}payments/").json()] == [True, False, False]
    assert api.get(f"/api/judgments/?study={study.pk}").json()["count"] == 9
    assert api.delete(url).status_code == 400
