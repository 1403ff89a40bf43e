from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection

from raters import enrolling
from raters.models import Assignment, Enrolment, Judgment, Pair, Rater
from raters.pairing import pair_new_episodes
from raters.quality import set_excluded
from raters.serving.answers import Answer
from raters.serving.turns import take_turn
from tests.fixtures.studies import Sitter, add_episodes, make_study


def at_once(*calls):
    start = Barrier(len(calls))

    def run(call):
        try:
            connection.ensure_connection()
            start.wait()
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def crowd(study, size):
    return [enrolling.walk_in(study, Rater.objects.create()) for _ in range(size)]


def test_fifty_claims_at_once_never_exceed_the_wanted_opinions(each_database):
    study = make_study(seeds=10, opinions=3)
    at_once(*(lambda one=one: take_turn(one) for one in crowd(study, 50)))
    assert list(Counter(Assignment.objects.values_list("pair")).values()) == [3] * 10
    assert set(Pair.objects.values_list("taken", "wanted")) == {(3, False)}


def test_one_answer_sent_many_times_at_once_is_stored_once(each_database):
    study = make_study(seeds=9, ask_moments=True)
    sitter = Sitter(study)
    moments = [{"side": "left", "seconds": 1, "good": True}]
    answer = {"token": sitter.tokens[0], "choice": "tie", "moments": moments}
    turns = at_once(*[lambda: sitter.send(answer)] * 8)
    assert {turn["receipts"][0]["status"] for turn in turns} == {"stored"}
    assert Judgment.objects.get().moments[0]["step"] == 20
    assert Assignment.objects.count() == 3


def test_a_crowd_with_exclusions_and_new_episodes_keeps_the_budget_and_the_totals(each_database):
    study = make_study(seeds=10, opinions=4, budget=30)
    people, invitation = crowd(study, 8), enrolling.invite(study)
    add_episodes("weak", range(10, 15)), add_episodes("strong", range(10, 15))

    def work(enrolment):
        turn = take_turn(enrolment)
        while turn.assignments:
            turn = take_turn(enrolment, [Answer(turn.assignments[0].token, "left")])

    def waver():
        for excluded in (True, False):
            set_excluded(people[0].rater, excluded)

    arrival = enrolling.Arrival("participant", "study", "session")
    at_once(
        *(lambda one=one: work(one) for one in people[1:]),
        waver,
        *[lambda: pair_new_episodes(study)] * 2,
        *[lambda: enrolling.join(invitation, None, arrival, False)] * 3,
    )
    study.refresh_from_db()
    assert study.judgments.count() == study.answered == study.taken == 30
    assert sum(study.pairs.values_list("taken", flat=True)) == 30
    assert sum(*study.tally["wins"].values()) == 30
    assert study.pairs.count() == 15
    assert Enrolment.objects.filter(prolific_id="participant").count() == 1
