import errno
from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from jobs.attempts import claim, execute
from jobs.models import Job
from jobs.recovery import take_back_lapsed
from raters import curating
from raters.models import Assignment, Clip, Judgment, counted_judgments
from raters.pairing import request_pairs
from raters.studies import change_study, set_state
from tests.fixtures.studies import Sitter, add_episodes, make_study
from trajectories.models import Episode
from worlds.errors import UserError

pytestmark = pytest.mark.django_db


def let_leases_lapse():
    unanswered = Assignment.objects.exclude(expires_at=None)
    unanswered.update(expires_at=timezone.now() - timedelta(seconds=1))


def test_nobody_sees_a_pair_twice_and_sides_are_shuffled():
    study = make_study(seeds=40)
    Sitter(study).answer_all("left")
    assert study.judgments.values("pair").distinct().count() == study.judgments.count() == 40
    assert set(study.judgments.values_list("swapped", "verdict")) == {(False, "a"), (True, "b")}


def test_asking_again_gives_the_same_pairs_not_more():
    sitter = Sitter(make_study())
    assert sitter.send()["pairs"] == sitter.send()["pairs"]
    assert Assignment.objects.count() == 2


def test_an_abandoned_assignment_comes_back():
    study = make_study(seeds=2, opinions=1)
    Sitter(study).send()
    other = Sitter(study)
    assert not other.tokens
    let_leases_lapse()
    assert len(other.send()["pairs"]) == 2


def test_an_answer_is_stored_once_though_its_lease_has_lapsed():
    study = make_study(seeds=1, opinions=1)
    slow = Sitter(study)
    [token] = slow.tokens
    let_leases_lapse()
    Sitter(study).answer("a")
    assert [slow.answer("b", token)["status"] for _ in range(2)] == ["stored"] * 2
    study.refresh_from_db()
    assert (study.judgments.count(), study.answered, study.taken) == (2, 2, 2)


def test_a_budget_closes_the_study_and_raising_it_lets_it_reopen():
    study = make_study(seeds=9, budget=3)
    sitter = Sitter(study).answer_all("a")
    study.refresh_from_db()
    assert (study.judgments.count(), study.state) == (3, "closed")
    with pytest.raises(UserError, match="Raise the budget"):
        set_state(study, "open")
    change_study(study, budget=4)
    set_state(study, "open")
    assert len(sitter.send()["pairs"]) == 1


def test_a_pause_keeps_the_answer_in_hand_and_resuming_gives_the_same_pair_back():
    study = make_study(opinions=1)
    sitter = Sitter(study)
    waiting = sitter.send()["pairs"][1]
    set_state(study, "paused")
    assert sitter.answer("a")["status"] == "stored"
    assert (sitter.turn["outcome"], sitter.tokens) == ("paused", [])
    set_state(study, "open")
    assert sitter.send()["pairs"][0] == waiting


def test_wanting_more_opinions_reopens_full_pairs():
    study = make_study(seeds=2, opinions=1)
    Sitter(study).answer_all("a")
    change_study(study, opinions=2)
    for _ in range(2):
        Sitter(study).answer_all("a")
    assert list(Counter(study.judgments.values_list("pair")).values()) == [2, 2]


def test_a_repeat_has_its_sides_swapped_and_is_no_second_vote():
    study = make_study(seeds=30, repeat_share=0.5)
    Sitter(study).answer_all("b")
    repeats = study.judgments.filter(role="repeat")
    assert repeats.exists() and counted_judgments(study).count() == 30
    for repeat in repeats:
        assert repeat.swapped != Judgment.objects.get(pair=repeat.pair, role="work").swapped


def test_a_pair_with_no_video_is_not_served_until_it_has_been_made():
    sitter = Sitter(make_study(seeds=40, videos=("videos/none.mp4", "")))
    assert (sitter.tokens, sitter.turn["outcome"]) == ([], "waiting")
    sitter.send()
    ordered = [job.settings["episode"] for job in Job.objects.filter(kind="encode")]
    assert len(set(ordered)) == len(ordered) == 12
    Episode.objects.filter(pk=ordered[0]).update(video="videos/made.mp4")
    assert len(sitter.send()["pairs"]) == 1


def fill_the_disk(job, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("trajectories.footage.scratch_file", full)
    execute(job.pk)
    return "The disk is full."


def kill_each_worker(job, monkeypatch):
    while claim(job.pk):
        Job.objects.update(heartbeat_at=timezone.now() - timedelta(days=1))
        take_back_lapsed(Job.objects.all())
    return "died or hung"


@pytest.mark.parametrize("mishap", [fill_the_disk, kill_each_worker])
def test_a_failed_encode_waits_for_the_operator_who_sees_why(console, monkeypatch, mishap):
    study = make_study(seeds=1, videos=("videos/none.mp4", ""))
    sitter = Sitter(study)
    assert sitter.send()["outcome"] == "waiting"
    cause = mishap(Job.objects.get(), monkeypatch)
    assert sitter.send()["outcome"] == "out_of_pairs"
    assert Job.objects.get().state == "failed"
    assert cause in console.get(study.get_absolute_url()).text
    console.post(f"{study.get_absolute_url()}retry-videos/")
    assert cause not in console.get(study.get_absolute_url()).text
    assert sitter.send()["outcome"] == "waiting"
    assert Job.objects.get(state="queued").kind == "encode"


def test_a_failed_video_of_a_requested_pair_is_listed_too():
    study = make_study(seeds=1)
    outsiders = add_episodes("outsider", [1, 2], video="", video_error="No space")
    request_pairs(study, [(*(Clip(episode.pk, 0, 10) for episode in outsiders), 1.0)])
    assert set(curating.failed_videos(study)) == set(outsiders)


def test_two_reports_of_a_broken_video_withhold_the_pair():
    study = make_study(seeds=1, opinions=1)
    for _ in range(2):
        sitter = Sitter(study)
        token = sitter.tokens[0]
        sitter.answer("broken", token), sitter.answer("broken", token)
        assert not sitter.tokens
    third = Sitter(study)
    assert not third.tokens and not study.judgments.exists()
    curating.set_withheld(study.pairs.get(), False)
    assert third.send()["pairs"]
