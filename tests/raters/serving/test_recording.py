from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from raters.models import Assignment, Enrolment, Judgment, counted_judgments
from tests.fixtures.studies import Sitter, make_study

pytestmark = pytest.mark.django_db


def let_pass(seconds):
    gone = timedelta(seconds=seconds)
    Assignment.objects.update(leased_at=F("leased_at") - gone)
    Enrolment.objects.update(last_answer_at=F("last_answer_at") - gone)


def test_a_double_submit_stores_one_judgment():
    sitter = Sitter(make_study())
    answer = {"token": sitter.tokens[0], "choice": "tie"}
    sitter.send(answer, answer)
    assert sitter.send(answer | {"choice": "left"})["answered"] == 1
    assert Judgment.objects.get().verdict == "tie"


def test_a_changed_answer_is_a_revision_whatever_order_they_arrive_in():
    study = make_study()
    sitter = Sitter(study)
    token = sitter.tokens[0]
    for choice, revision in (("a", 1), ("b", 3), ("tie", 2), ("a", 1)):
        sitter.answer(choice, token, revision=revision)
    judgment = Judgment.objects.get()
    assert (judgment.verdict, judgment.revision) == ("b", 3)
    assert [(old["verdict"], old["revision"]) for old in judgment.earlier] == [("a", 1)]
    study.refresh_from_db()
    assert list(study.tally["wins"].values()) == [[0, 1]]


def test_cannot_tell_is_stored_but_is_no_tie():
    study = make_study()
    Sitter(study).answer("unsure")
    assert (counted_judgments(study).count(), counted_judgments(study, unsure=True).count()) == (
        0,
        1,
    )


@pytest.mark.parametrize("swapped", [False, True])
def test_rubric_and_moments_follow_the_clip_and_no_differs_from_unanswered(swapped):
    settings = {"ask_rubric": True, "ask_moments": True, "reasons": "optional"}
    study = make_study(seeds=1, steps=(200, 200), clip_seconds=5, **settings)
    study.pairs.filter(start_a=0).delete()
    sitter = Sitter(study)
    sitter.send()
    Assignment.objects.update(swapped=swapped)
    sitter.answer(
        "left",
        rubric={"left": {"entered_cave": False, "made_up": True}, "better": {"sooner": "right"}},
        moments=[
            {"side": "right", "seconds": 0.35, "good": True},
            {"side": "left", "seconds": 99, "good": False},
        ],
        reason=" It\0 went <b>in</b> 🕳 ",
    )
    left, right = ("b", "a") if swapped else ("a", "b")
    judgment = Judgment.objects.get()
    assert judgment.verdict == left
    assert judgment.rubric == {
        left: {"entered_cave": False},
        right: {},
        "better": {"sooner": right},
    }
    assert judgment.moments == [
        {"clip": right, "step": 107, "good": True},
        {"clip": left, "step": 199, "good": False},
    ]
    assert judgment.reason == "It went <b>in</b> 🕳"


def test_a_required_reason_is_required():
    sitter = Sitter(make_study(reasons="required", reason_length=10))
    assert sitter.answer("a", reason="short     ")["status"] == "refused"
    assert sitter.answer("a", reason="long enough")["status"] == "stored"


def test_the_server_enforces_the_watch_time_and_allows_for_fast_playback():
    sitter = Sitter(make_study(steps=(4000, 4000), min_watch_seconds=160))
    assert sitter.answer("a", watched=100)["status"] == "refused"
    early = sitter.answer("a", watched=160, seconds=160)
    assert early["status"] == "early" and 0 < early["wait"] <= 20
    assert not Judgment.objects.exists()
    let_pass(20)
    assert sitter.answer("a", watched=160)["status"] == "stored"


def test_a_preloaded_pair_is_timed_from_when_it_is_shown():
    sitter = Sitter(make_study(steps=(4000, 4000), min_watch_seconds=160))
    first, preloaded = sitter.tokens
    let_pass(100)
    assert sitter.answer("a", first, watched=160)["status"] == "stored"
    assert sitter.answer("a", preloaded, watched=160)["status"] == "early"


def test_answers_that_waited_offline_are_timed_from_when_they_were_given():
    sitter = Sitter(make_study(steps=(4000, 4000), min_watch_seconds=160))
    answers = [
        {"token": token, "choice": "tie", "watched": 160, "seconds": 30, "age": age}
        for token, age in zip(sitter.tokens, (470, 440), strict=True)
    ]
    let_pass(500)
    assert [receipt["status"] for receipt in sitter.send(*answers)["receipts"]] == ["stored"] * 2
    assert Enrolment.objects.get().active_seconds == pytest.approx(60, abs=1)


def test_a_short_pair_needs_no_more_watching_than_it_has():
    sitter = Sitter(make_study(steps=(20, 40), min_watch_seconds=60))
    assert sitter.send()["pairs"][0]["watch"] == 2
    let_pass(1)
    assert sitter.answer("a", watched=2)["status"] == "stored"


def test_a_page_left_open_is_not_paid_as_work():
    sitter = Sitter(make_study())
    sitter.send()
    let_pass(7_200)
    sitter.answer("a", seconds=7_200)
    assert Enrolment.objects.get().active_seconds == 310


def test_another_raters_pair_cannot_be_answered():
    study = make_study()
    assert Sitter(study).answer("left", Sitter(study).tokens[0])["status"] == "refused"
    assert not Judgment.objects.exists()


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[]",
        '{"answers": [{"token": "t", "choice": "best"}]}',
        '{"answers": [{"token": "t\\u0000", "choice": "left"}]}',
        '{"answers": [{"token": "t", "choice": "left", "age": 1e300}]}',
        '{"answers": [{"token": "t", "choice": "left", "reason": "\\ud83d"}]}',
        '{"answers": [{"token": "t", "choice": "left", "reason": "%s"}]}' % ("x" * 5_001),
        '{"other": %s}' % ("[" * 100_000),
        b'{"answers": [{"token": "\xff", "choice": "left"}]}',
    ],
    ids=range(9),
)
def test_a_malformed_answer_gets_a_clear_refusal(body):
    sitter = Sitter(make_study())
    response = sitter.client.post(f"{sitter.url}turn/", body, content_type="application/json")
    assert response.status_code == 400
    assert response.json()["detail"].startswith("Cannot read these answers")


def test_a_judgment_counts_no_rows_and_reads_no_judgments():
    sitter = Sitter(make_study(seeds=9))
    sitter.send()
    with CaptureQueriesContext(connection) as queries:
        sitter.answer("left")
    reads = [query["sql"] for query in queries if query["sql"].startswith("SELECT")]
    assert reads and not any("COUNT(" in sql or "raters_judgment" in sql for sql in reads)
