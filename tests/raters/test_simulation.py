from collections import Counter
from datetime import timedelta
from random import Random

import numpy as np
import pytest
from django.utils import timezone

from jobs.attempts import execute
from jobs.models import Job
from jobs.queueing import cancel, retry
from jobs.recovery import take_back_lapsed
from raters.duels import duel_result
from raters.enrolling import Arrival, invite, join
from raters.models import Clip, Rater, Study, counted_judgments
from raters.pairing import request_pairs
from raters.simulation import prefer, simulate_raters
from raters.studies import create_study
from tests.fixtures.studies import Sitter, add_episodes, make_study
from worlds.errors import UserError

pytestmark = pytest.mark.django_db


def shares(teacher, left, right):
    rng, clips = Random(0), (np.array(left, float), np.array(right, float))
    counts = Counter(prefer(teacher, *clips, rng) for _ in range(2_000))
    return {choice: count / 2_000 for choice, count in counts.items()}


@pytest.mark.parametrize(
    ("teacher", "left", "right", "expected"),
    [
        ("oracle", [2.5], [2], {"left": 1}),
        ("oracle", [5], [5], {"tie": 1}),
        ("oracle", [0], [0], {"both_bad": 1}),
        ("noisy", [3], [2], {"left": 0.731, "right": 0.269}),
        ("mistaken", [8], [0], {"left": 0.9, "right": 0.1}),
        ("skipping", [0.5], [0], {"unsure": 1}),
        ("skipping", [0], [2], {"right": 1}),
        ("equal", [2.5], [2], {"tie": 1}),
        ("equal", [4], [2], {"left": 1}),
        ("myopic", [5] + [0] * 20, [0] * 20 + [2], {"right": 1}),
    ],
)
def test_each_teacher_answers_as_b_pref_describes(teacher, left, right, expected):
    assert shares(teacher, left, right) == pytest.approx(expected, abs=0.025)


def test_it_needs_no_video_and_gives_as_many_judgments_as_asked(command):
    study = make_study(seeds=3, videos=("", ""), ask_rubric=True, ask_moments=True)
    assert command("simulate_raters", "--study", "study", "--judgments", 40)["judgments"] == 40
    assert counted_judgments(simulated=True).filter(verdict="b").count() == 40
    assert not counted_judgments().exists()
    assert not Rater.objects.filter(simulated=False).exists()
    judgment = study.judgments.first()
    assert judgment.rubric["a"] == {"entered_cave": False}
    assert judgment.rubric["b"] == {"entered_cave": True}
    assert judgment.moments == [{"clip": "b", "step": 99, "good": True}]


def test_a_seed_gives_the_same_judgments_again():
    make_study(seeds=5)

    def run(name, seed):
        study = create_study(name, "FindCave", ["weak", "strong"])
        simulate_raters(study, 20, "mistaken", seed)
        return list(study.judgments.order_by("pk").values_list("seed", "swapped", "verdict"))

    assert run("first", 1) == run("again", 1) != run("other", 2)


def test_it_stops_when_the_study_wants_no_more():
    assert simulate_raters(make_study(seeds=3, opinions=2), 100) == 6


def test_people_and_simulated_raters_never_share_a_study():
    rated = make_study()
    Sitter(rated).answer("a")
    with pytest.raises(UserError, match="never mixed"):
        simulate_raters(rated, 5)

    glanced_at = create_study("other", "FindCave", ["weak", "strong"], opinions=1)
    person = Sitter(glanced_at)
    token = person.tokens[0]
    assert simulate_raters(glanced_at, 9) == 4
    assert person.send({"token": token, "choice": "left"})["receipts"][0]["status"] == "refused"
    assert not glanced_at.judgments.filter(rater__simulated=False).exists()


def test_invited_raters_are_not_shut_out_by_a_simulation():
    study = make_study()
    join(invite(study), None, Arrival("participant"), releasable=False)
    with pytest.raises(UserError, match="Invited raters have joined"):
        simulate_raters(study, 5)
    assert not Study.objects.get().simulated


def test_a_simulation_can_be_left_to_the_workers(command):
    study = make_study()
    run = command("simulate_raters", "--study", study.name, "--judgments", 3, "--queue")["run"]
    assert not study.judgments.exists()
    execute(run)
    assert study.judgments.count() == 3


@pytest.mark.parametrize("last", [4, 10])
def test_a_simulation_whose_worker_dies_ends_with_the_count_asked_for(command, last):
    def die(share, note):
        if note == f"{last} judgments":
            raise SystemExit

    study = make_study(seeds=20)
    run = command("simulate_raters", "--study", study.name, "--judgments", 10, "--queue")["run"]
    with pytest.raises(SystemExit):
        execute(run, die)
    simulate_raters(study, 5)  # another run's judgments are not this one's
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(days=1))
    take_back_lapsed(Job.objects.all())
    execute(run)
    job = Job.objects.get(pk=run)
    assert (job.state, job.result["judgments"], study.judgments.count()) == ("done", 10, 15)


def test_a_simulation_that_was_taken_from_its_worker_adds_nothing_more(command):
    study = make_study(seeds=20)
    run = command("simulate_raters", "--study", study.name, "--judgments", 10, "--queue")["run"]
    execute(run, lambda *_: cancel(Job.objects.all()))
    assert study.judgments.count() == 1
    retry(Job.objects.all())
    execute(run)
    assert study.judgments.count() == 10


def test_video_that_no_judge_scored_is_left_to_people():
    add_episodes("footage", [None, None], worth=None)
    with pytest.raises(UserError, match="Only people"):
        simulate_raters(create_study("s", "FindCave", ["footage"]), 5)
    assert not Study.objects.get().simulated


def test_pairs_go_where_the_ranking_is_in_doubt_and_spread_over_seeds():
    for policy, worth in (("hopeless", 0.0), ("good", 8.0), ("as good", 8.0)):
        add_episodes(policy, range(10), worth=worth)
    study = create_study("s", "FindCave", ["hopeless", "good", "as good"])
    simulate_raters(study, 120, "noisy")
    close = study.judgments.filter(policy_a__name="good")
    assert close.count() > 70
    seeds = Counter(close.values_list("seed", flat=True))
    assert len(seeds) == 10 and max(seeds.values()) - min(seeds.values()) <= 1


@pytest.mark.parametrize("challenger", ["strong", "weak"])
def test_a_duel_stops_by_itself_and_says_who_won(challenger):
    study = make_study(seeds=60, challenger=challenger, opinions=1)
    assert simulate_raters(study, 60) < 30
    result = duel_result(study)
    assert (result.winner, result.finished) == ("strong", True)
    assert result.challenger_won == (challenger == "strong")
    assert result.sentence.startswith("strong is better than weak")
    assert "simulated" in result.sentence


def test_a_duel_that_spends_its_budget_says_undecided_with_an_interval():
    study = make_study(seeds=20, challenger="strong", budget=6)
    sitter = Sitter(study)
    for choice in "ababab":
        sitter.answer(choice)
    study.refresh_from_db()
    result = duel_result(study)
    assert (result.winner, result.finished) == (None, True)
    assert result.sentence.startswith("Undecided") and "interval" in result.sentence
    assert result.low < 0.5 < result.high


def test_a_duel_counts_only_pairs_of_its_two_policies():
    study = make_study(challenger="strong")
    first, second = (Clip(episode.pk, 0, 10) for episode in add_episodes("strong", [8, 9]))
    request_pairs(study, [(first, second, 1.0)])
    Sitter(study).answer_all("b")
    assert (study.judgments.count(), duel_result(study).decided) == (5, 4)


def test_answers_still_on_their_way_do_not_take_a_decision_back():
    study = make_study(seeds=60, challenger="strong", opinions=1)
    late = Sitter(study)
    tokens = late.tokens
    Sitter(study).answer_all("b")
    study.refresh_from_db()
    decided = duel_result(study)
    assert [late.answer("a", token)["status"] for token in tokens] == ["stored"] * 2
    assert decided.challenger_won and duel_result(study) == decided
