import csv
import io

import pytest
from django.db.models import Q

from raters import curating
from raters.costs import estimate
from raters.models import Enrolment, counted_judgments
from raters.quality import agreement, rater_quality, set_excluded
from raters.studies import change_study
from tests.fixtures.studies import Sitter, make_study
from trajectories.models import Episode
from worlds.errors import UserError

pytestmark = pytest.mark.django_db


def test_only_unanimous_pairs_become_gold_and_their_work_still_counts():
    study = make_study(seeds=3, opinions=3)
    for _ in range(3):
        Sitter(study).answer_all("b")
    study.judgments.filter(pk=study.judgments.filter(seed=0).first().pk).update(verdict="unsure")
    assert curating.promote_unanimous(study) == 2
    assert set(study.pairs.filter(role="gold").values_list("seed", "expected")) == {
        (1, "b"),
        (2, "b"),
    }
    assert counted_judgments(study).count() == 8


def test_gold_looks_like_any_pair_and_measures_the_rater_without_counting():
    study = make_study(seeds=40, gold_share=0.5)
    with pytest.raises(UserError, match="right answer"):
        curating.set_role(study.pairs.first(), "gold")
    for pair in study.pairs.filter(seed__lt=4):
        curating.set_role(pair, "gold", "b")
    sitter, shapes = Sitter(study), set()
    while sitter.tokens:
        pair = sitter.turn["pairs"][0]
        shapes.add(str(pair).replace(pair["token"], ""))
        assert sitter.answer("a")["expected"] == ""
    assert len(shapes) == 1
    [row] = rater_quality(study)
    assert (row.judgments, row.gold_right, row.gold_seen) == (36, 0, 4)


@pytest.mark.parametrize("clip_seconds", [None, 2])
def test_examples_and_practice_can_be_picked_by_the_judge(api, clip_seconds):
    study = make_study(seeds=10, clip_seconds=clip_seconds)
    work, url = study.pairs.count(), f"/api/studies/{study.pk}/teaching/"
    assert "a success and a failure" in api.post(url).json()["detail"]
    Episode.objects.update(success=Q(score__gt=0))
    api.post(url), api.post(url)
    examples = study.examples.values_list("good", "episode__policy__name")
    assert list(examples) == [(True, "strong"), (False, "weak")]
    practice = study.pairs.filter(role="practice").values_list("expected", "stop_a", "stop_b")
    assert list(practice) == [("b", 100, 100)] * 3
    assert study.pairs.filter(wanted=True).count() == work * 6 / 10


def test_a_rater_who_always_says_left_stands_out():
    study = make_study(seeds=30)
    for _ in range(3):
        Sitter(study).answer_all("b")
    change_study(study, repeat_share=0.5)
    lazy = Sitter(study).answer_all("left")
    worst, *others = rater_quality(study)
    assert (worst.rater, worst.left_share, worst.repeats_same) == (lazy.rater, 1, 0)
    assert worst.repeats_seen > 0 and worst.seconds is not None
    assert all(worst.side_bias > other.side_bias for other in others)


def test_excluding_a_rater_reaches_every_result_and_can_be_reversed(command, tmp_path):
    study = make_study(seeds=4, opinions=2)
    honest, contrary = Sitter(study), Sitter(study).answer_all("a")
    honest.answer_all("b")

    def results():
        exported = command("export_preferences", "--format", "jsonl", "--out", tmp_path / "p.jsonl")
        best = command("leaderboard", "--plain")["standings"][0]
        return exported["judgments"], best["score"] > 0.1, study.pairs.filter(wanted=True).count()

    assert results() == (8, False, 0) and agreement(study) < 0
    for _ in range(2):
        set_excluded(contrary.rater, True, "contrary")
    assert results() == (4, True, 4) and agreement(study) is None
    assert contrary.send()["outcome"] == "stopped"
    set_excluded(contrary.rater, False)
    assert results() == (8, False, 0)


def test_the_estimate_gives_minutes_cost_and_the_detectable_win_rate():
    study = make_study(seeds=100, steps=(200, 500), opinions=3, hourly_pay=12, draft=True)
    plan = estimate(study)
    assert (plan.judgments, plan.raters, plan.seconds_a_pair) == (300, 3, 30)
    assert (plan.rater_minutes, plan.cost) == pytest.approx((156, 31.2))
    assert plan.detectable_win_rate == pytest.approx(0.64, abs=0.01)
    change_study(study, budget=4)
    assert (estimate(study).judgments, estimate(study).detectable_win_rate) == (4, None)


def test_the_payment_sheet_gives_id_minutes_and_outcome_and_runs_no_formula(console):
    study = make_study(quota=2, hourly_pay=15)
    sitter = Sitter(study).answer_all("a")
    sitter.user.username = "+cmd"
    sitter.user.save()
    Enrolment.objects.update(prolific_id="5f8a", active_seconds=600)
    [row] = csv.DictReader(io.StringIO(console.get(f"/studies/{study.pk}/payments.csv").text))
    assert (row["prolific_id"], row["active_minutes"], row["pay"]) == ("5f8a", "10.0", "2.5")
    assert (row["outcome"], row["code"]) == ("finished", study.completion_code)
    assert row["account"] == "'+cmd"
