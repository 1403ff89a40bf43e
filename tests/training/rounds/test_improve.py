import hashlib
import json

import pytest
from django.core.management import CommandError

from jobs.crew import drain
from jobs.models import ACTIVE, Job
from raters.duels import DUEL_SEEDS
from raters.models import Rater, Study
from raters.quality import set_excluded
from raters.studies import create_study, set_state
from tests.fixtures.studies import Sitter
from training.rounds.models import Improvement
from training.rounds.stages import advance_all
from trajectories.models import Episode, Policy

SMALL = {"judgments": 12, "rated_seeds": 12, "duel_seeds": 14}


def improve(*more, study="study", policy="tiny", **plan):
    flags = [(f"--{name.replace('_', '-')}", value) for name, value in (SMALL | plan).items()]
    return ("improve", "--study", study, "--policy", policy, *sum(flags, ()), *more)


def settle():
    """Do what the scheduler and the workers would, until only people can move it on."""
    advance_all()
    while Job.objects.filter(state__in=ACTIVE).exists():
        drain(Job.objects.all())
        advance_all()
    return Improvement.objects.latest("pk")


def rate(study, count, choice):
    sitter = Sitter(study)
    for _ in range(count):
        if sitter.tokens:
            sitter.answer(choice)
    return sitter


def test_only_a_challenger_that_wins_its_duel_is_promoted(command, script, console):
    result = command(*improve(rounds=2, simulate="oracle"))
    first, second = result["rounds"]
    assert (first["outcome"], first["win_rate"], first["warning"]) == ("promoted", 1.0, "")
    assert first["challenger_reward"] > first["champion_reward"] and first["decided"] < 14
    # The second challenger is no better than the first.
    assert (second["champion"], second["outcome"]) == (first["challenger"], "undecided")
    assert result["policy"] == first["challenger"]
    assert [each["judgments"] for each in result["rounds"]] == [12, 24]

    rounds = Improvement.objects.get().rounds.all()
    seeds = [seed for each in rounds for seed in (*each.batch.seeds, *each.trial.seeds)]
    assert len(set(seeds)) == 2 * (12 + 14)
    assert not Study.objects.get(name="study").pairs.filter(episode_a__seed__gte=DUEL_SEEDS.start)
    assert first["challenger"] in console.get("/rounds/").text


def test_a_reward_that_rises_while_the_duel_is_lost_is_warned_of(command, script, console):
    script(worth=0.0)
    result = command(*improve(simulate="oracle"))
    [round] = result["rounds"]
    assert (result["policy"], round["outcome"], round["expected_win_rate"]) == ("tiny", "beaten", 1)
    assert "the blind win rate did not" in round["warning"]
    for page in ("", "report/"):
        assert round["warning"] in console.get(f"/rounds/{result['improvement']}/{page}").text


@pytest.mark.parametrize("nothing_new", [{"changes": ()}, {"copies_the_champion": True}])
def test_nobody_is_asked_about_a_challenger_that_plays_like_the_champion(
    command, script, nothing_new
):
    script(**nothing_new)
    [round] = command(*improve(simulate="oracle"))["rounds"]
    assert (round["outcome"], round["duel"], round["warning"]) == ("unchanged", None, "")


def test_it_waits_for_people_with_no_job_and_freezes_what_they_said(script, api, console):
    started = api.post("/api/improvements/", SMALL | {"study": "study", "policy": "tiny"})
    address, study = f"/api/improvements/{started.json()['id']}/", Study.objects.get()
    assert settle().rounds.get().stage == "rate"
    assert api.get(f"{address}report/").status_code == 404
    careless = rate(study, 2, "a").rater
    Rater.objects.filter(pk=careless.pk).update(excluded=True, exclusion_reason="Too quick")
    teacher_is_a = "a" if study.policies.earliest("pk").name == "teacher" else "b"
    honest = rate(study, 11, teacher_is_a)
    assert "Waiting for 1 more judgment in" in console.get(settle().get_absolute_url()).text
    honest.answer(teacher_is_a)

    duel = settle().rounds.get().duel
    assert api.get(f"{address}standing/").json()["awaited"] == duel.name
    assert api.get(address).json()["champion"] == "tiny"
    voter = rate(duel, 14, "b").rater
    assert settle().champion == duel.challenger

    frozen = api.get(f"{address}report/").content
    assert hashlib.sha256(frozen).hexdigest() == api.get(address).json()["report_sha256"]
    [round] = json.loads(frozen)["rounds"]
    assert round["challenger"]["sha256"] == Policy.objects.get(name="tiny").sha256
    assert {each["rater"] for each in round["reward_model"]["judgments"]} == {str(honest.rater)}
    assert round["reward_model"]["exclusions"]["raters"] == [
        {"rater": str(careless), "reason": "Too quick", "judgments": 2}
    ]
    assert len(round["duel"]["judgments"]) == round["decided"]
    Rater.objects.filter(pk=voter.pk).update(excluded=True)
    assert api.get(f"{address}report/").content == frozen


def test_closing_a_study_says_to_go_on_and_closing_a_duel_promotes_nobody(command, script):
    command(*improve("--queue", judgments=30))
    study = settle().study
    rate(study, 10, "a")
    set_state(study, "closed")
    round = settle().rounds.get()
    assert round.judgments == 10
    rate(round.duel, 3, "b")
    set_state(round.duel, "closed")
    assert (settle().state, settle().champion.name) == ("done", "tiny")


def test_a_duel_waits_for_the_pairs_of_a_rater_who_was_excluded(command, script):
    command(*improve("--queue", duel_seeds=3))
    rate(settle().study, 12, "a")
    duel = settle().rounds.get().duel
    set_excluded(rate(duel, 3, "b").rater, True)
    assert settle().running
    rate(duel, 3, "b")
    assert settle().rounds.get().decided == 3


def test_a_failed_or_stopped_improvement_goes_on_without_repeating_work(command, script, console):
    script(changes=None)
    with pytest.raises(CommandError, match="Planner tuning failed: TypeError"):
        command(*improve(simulate="oracle"))
    Policy.objects.exclude(parent=None).delete()
    script(changes=("More sprinting",))
    page = Improvement.objects.get().get_absolute_url()
    for button, state in (("resume", "running"), ("stop", "stopped")):
        console.post(f"{page}{button}/")
        assert Improvement.objects.get().state == state
    assert not Job.objects.filter(state__in=ACTIVE)

    assert command(*improve(simulate="oracle"))["rounds"][0]["promoted"]
    assert Improvement.objects.count() == Job.objects.filter(kind="train_reward_model").count() == 1
    assert Episode.objects.count() == 2 * (12 + 14)


def test_one_button_starts_it_once_and_ending_it_early_still_reports(script, console):
    asked = {"study": "study", "policy": "tiny", "rounds": 3, "judgments": 12}
    page = console.post("/rounds/new/", asked)["Location"]
    assert "is already running" in console.post("/rounds/new/", asked).text
    assert console.post(f"/studies/{Study.objects.get().pk}/delete/").status_code == 400
    console.post(f"{page}end/")
    assert "tiny stays the champion" in console.get(f"{page}report/").text
    assert not Job.objects.filter(state__in=ACTIVE)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (improve(rounds=0), "rounds must be 1 to 100"),
        (improve(judgments=3), "judgments must be 10 to"),
        (improve(duel_seeds=5000), "duel seeds must be 1 to 1,000"),
        (improve(steps=-1), "steps must be 0 to"),
        (improve(simulate="wise"), "no teacher 'wise'"),
        (improve(policy="teacher"), "no checkpoint"),
        (improve(study="duel"), "'duel' is duel"),
        (improve(study="rehearsal"), "--simulate"),
    ],
)
def test_a_mistake_is_one_line_and_starts_nothing(command, script, arguments, cause):
    create_study("duel", "FindCave", ["tiny"], challenger="teacher")
    create_study("rehearsal", "FindCave", ["tiny"], simulated=True)
    with pytest.raises(CommandError, match=cause) as refusal:
        command(*arguments)
    assert "\n" not in str(refusal.value) and not Job.objects.exists()
