import gc
import tracemalloc
from collections import Counter

import pytest
from django.core.management import CommandError

from jobs.attempts import execute
from jobs.models import Job
from raters.models import Study
from raters.simulation import simulate_raters
from raters.studies import create_study
from rewardmodel.asking import ask_pairs
from rewardmodel.models import Features
from rewardmodel.tasks import order_choices
from tests.fixtures.rewards import seen_episodes, seen_study
from tests.fixtures.studies import Sitter
from worlds.tasks import TASKS


def asked(study):
    chosen = study.pairs.filter(priority__gt=0).order_by("-priority")
    return list(chosen.values_list("episode_a", "episode_b"))


def test_with_no_judgments_pairs_are_varied_and_the_newest_policy_comes_first(command):
    study = seen_study()
    [official] = seen_episodes("strong", TASKS["FindCave"].official_seeds[:1], 8.0)
    assert command("choose_pairs", "--study", "study", "--count", 24)["pairs"] == 24
    shown = Counter(episode for pair in asked(study) for episode in pair)
    assert len(shown) == 24 and max(shown.values()) <= 3 and official.pk not in shown
    first = study.pairs.order_by("-priority")[0]
    assert first.policy_a.name == first.policy_b.name == "strong"


def test_it_asks_about_what_it_has_not_seen_and_never_asks_twice(db):
    study = seen_study()
    odd = {each.pk for each in seen_episodes("strong", range(20, 24), 4.0)}
    Study.objects.update(seeds=list(range(12)))
    simulate_raters(study, 24)
    Study.objects.update(seeds=None)
    answered = set(study.pairs.filter(taken__gt=0).values_list("episode_a", "episode_b"))
    ask_pairs(study, 4)
    assert all(odd & set(pair) for pair in asked(study))
    assert ask_pairs(study, 1_000) == 28 * 27 // 2 - len(answered)
    assert answered.isdisjoint(asked(study))


def test_a_study_of_clips_is_asked_about_clips(db):
    study = seen_study(seeds=3, clip_seconds=2)
    assert ask_pairs(study, 10) == 10
    assert {pair.steps for pair in study.pairs.filter(priority__gt=0)} == {40}


def test_workers_choose_again_as_answers_arrive_and_raters_do_not_wait(console):
    study, choices = seen_study(), Job.objects.filter(kind="choose_pairs").order_by("pk")
    console.post(f"/rewards/steering/{study.pk}/", {"on": ""})
    sitter = Sitter(study)
    assert "waiting for a worker" in console.get(study.get_absolute_url()).text
    assert sitter.answer("b")["status"] == "stored"
    execute(choices.get().pk)
    order_choices()
    assert choices.count() == 1 and len(first := asked(study)) == 40

    for _ in range(12):
        sitter.answer("b")
    assert first[0] in study.judgments.values_list("pair__episode_a", "pair__episode_b")
    order_choices()
    order_choices()
    assert choices.count() == 2
    execute(choices.last().pk)
    assert choices.last().result["pairs"] == 40 and asked(study) != first

    console.post(f"/rewards/steering/{study.pk}/")
    Study.objects.update(answered=100)
    order_choices()
    assert choices.count() == 2


def test_no_model_picks_the_pairs_of_a_proof(command, api):
    seen_study(seeds=2)
    duel = create_study("duel", "FindCave", ["weak", "strong"])
    Study.objects.filter(pk=duel.pk).update(kind=Study.Kind.DUEL)
    with pytest.raises(CommandError, match="proof of a policy"):
        command("choose_pairs", "--study", "duel", "--steering", "on")
    for name, status in {"duel": 400, "study": 202}.items():
        assert api.post("/api/reward-models/choose-pairs/", {"study": name}).status_code == status
    assert (
        api.post("/api/reward-models/steering/", {"study": "study", "on": True}).status_code == 200
    )
    assert Study.objects.get(steering__isnull=False).name == "study"


@pytest.mark.slow
def test_memory_is_flat_over_twenty_rounds_of_new_episodes(db):
    study = seen_study(seeds=40, steps=3_000)
    simulate_raters(study, 40)
    ask_pairs(study, 5)
    peaks, kept = [], []
    tracemalloc.start()
    try:
        for number in range(20):
            seen_episodes("strong", range(100 + 10 * number, 110 + 10 * number), 8.0, 3_000)
            tracemalloc.reset_peak()
            ask_pairs(study, 5)
            gc.collect()
            kept.append(tracemalloc.get_traced_memory()[0])
            peaks.append(tracemalloc.get_traced_memory()[1])
            simulate_raters(study, 5)
    finally:
        tracemalloc.stop()
    added = 190 * len(Features.objects.last().data)
    assert kept[-1] - kept[0] < added / 20 and peaks[-1] - peaks[5] < added / 5
