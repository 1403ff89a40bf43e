import pytest
from django.db.models import Q

from raters import curating
from raters.costs import estimate
from raters.models import Clip, counted_judgments
from raters.pairing import pair_new_episodes, request_pairs
from raters.studies import change_study, create_study
from tests.fixtures.studies import Sitter, add_episodes, make_study
from trajectories.models import Episode

pytestmark = pytest.mark.django_db


def rated_by_a_newcomer(study):
    sitter = Sitter(study)
    study.enrolments.update(briefed=True)
    judgments = sitter.answer_all("b").rater.judgments.exclude(role="practice")
    return set(judgments.values_list("pair__episode_a", "pair__episode_b"))


def test_episodes_of_examples_and_practice_leave_the_work_and_their_judgments_stay(console):
    add_episodes("third", range(3))
    make_study(seeds=3, name="two")
    study = create_study("three", "FindCave", ["weak", "strong", "third"], gold_share=0.5)
    assert len(rated_by_a_newcomer(study)) == 9
    practice, gold, _ = study.pairs.filter(seed=0)
    example = Episode.objects.get(seed=1, policy__name="weak")
    curating.set_role(gold, "gold", "b")
    curating.set_role(practice, "practice", "b")
    curating.add_example(study, example, False)
    change_study(study, opinions=5)
    rated = rated_by_a_newcomer(study)
    assert len(rated) == 4
    assert {example.pk, practice.episode_a_id, practice.episode_b_id}.isdisjoint(sum(rated, ()))
    assert counted_judgments(study).count() == 9 + 4
    assert (estimate(study).pairs, estimate(study).kept_out) == (4, 4)
    assert "4 pairs with one are kept out" in console.get(study.get_absolute_url()).text
    assert console.get(f"/studies/{study.pk}/pairs/").text.count("kept out") == 4
    assert "kept out of the work" in console.get(f"/studies/pairs/{gold.pk}/").text


def test_later_and_requested_pairs_are_kept_out_until_the_example_is_removed(api, console):
    study = make_study(seeds=0)
    [shown] = add_episodes("weak", [1])
    example = curating.add_example(study, shown, False)
    [other] = add_episodes("strong", [1])
    pair_new_episodes(study)
    assert not study.pairs.get().wanted
    request_pairs(study, [(Clip(shown.pk, 0, 10), Clip(other.pk, 0, 10), 1.0)])
    assert not rated_by_a_newcomer(study)
    assert "There is nothing to rate" in console.get(study.get_absolute_url()).text
    api.delete(f"/api/examples/{example.pk}/")
    assert study.pairs.filter(wanted=True).count() == 2


def test_teaching_that_would_take_the_last_pair_is_refused_and_changes_nothing(api):
    study = make_study(seeds=1)
    Episode.objects.update(success=Q(score__gt=0))
    pair = study.pairs.get()
    for refusal in (
        api.post("/api/examples/", {"study": study.pk, "episode": pair.episode_a_id, "good": True}),
        api.patch(f"/api/pairs/{pair.pk}/", {"role": "practice", "expected": "b"}),
        api.post(f"/api/studies/{study.pk}/teaching/"),
    ):
        assert "nothing to rate" in refusal.json()["detail"]
    assert study.pairs.get().wanted and not study.examples.exists()


def test_the_judge_picks_no_more_practice_than_a_small_study_can_spare():
    study = make_study(seeds=4)
    Episode.objects.update(success=Q(score__gt=0))
    curating.suggest_teaching(study)
    assert study.examples.count() == 2 and study.pairs.filter(wanted=True).count() >= 2
