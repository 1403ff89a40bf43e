import hashlib

import pytest
from django.core.management import CommandError
from django.db.models import F

from jobs.attempts import execute
from jobs.models import Run
from raters.duels import DUEL_SEEDS
from raters.models import Assignment, Judgment, Rater
from raters.serving.answers import translate_side
from raters.simulation import simulate_raters
from raters.studies import create_study
from rewardmodel.evidence import fit_settings, pools
from rewardmodel.material import read_material, record_of
from rewardmodel.models import RewardModel
from rewardmodel.provenance import code_version
from rewardmodel.scoring import episode_scores
from tests.fixtures.rewards import seen_episodes, seen_study, store_reward
from tests.fixtures.studies import Sitter, add_episodes
from trajectories.models import Episode, Trace
from trajectories.rollouts import play_batch
from worlds.errors import UserError
from worlds.tasks import TASKS

ANSWER = ("revision", "verdict", "rubric", "moments")


def judged(name, seeds, world="voxel", simulated=False, choice="b", **more):
    policies = [f"{name} weak", f"{name} strong"]
    for policy, worth in zip(policies, (0.0, 8.0), strict=True):
        add_episodes(policy, seeds, worth=worth, world=world)
    study = create_study(name, "FindCave", policies, **more)
    if simulated:
        simulate_raters(study, len(seeds))
    else:
        Sitter(study).answer_all(choice)
    return study


def test_with_too_few_judgments_it_says_how_many_more_and_leaves_nothing(command):
    with pytest.raises(CommandError, match="needs 10 more"):
        command("train_reward_model")
    judged("few", range(4))
    with pytest.raises(CommandError, match="needs 6 more judgments of FindCave in the voxel world"):
        command("train_reward_model")
    assert not Run.objects.exists()


def test_worlds_and_kinds_of_rater_are_never_pooled(db):
    judged("voxel", range(6))
    judged("real", range(6), world="minerl")
    judged("simulated", range(7), simulated=True)
    with pytest.raises(UserError, match="needs 4 more"):
        fit_settings()


def test_peoples_judgments_come_before_newer_simulated_ones(db):
    judged("people", range(10))
    judged("simulated", range(30), simulated=True)
    assert fit_settings()["simulated"] is False
    assert (
        fit_settings(study="simulated")["simulated"]
        is fit_settings(simulated=True)["simulated"]
        is True
    )
    Rater.objects.filter(simulated=False).update(excluded=True)
    assert fit_settings()["simulated"] is True


def test_official_seeds_are_kept_for_evaluation_unless_asked_for(db):
    judged("official", TASKS["FindCave"].official_seeds)
    with pytest.raises(UserError, match="11 on BASALT's official seeds"):
        fit_settings()
    assert fit_settings(official_seeds=True)["task"] == "FindCave"


def test_a_rounds_seeds_of_proof_teach_nothing_and_seedless_episodes_do(db):
    judged("proof", range(10))
    Episode.objects.update(seed=F("seed") + DUEL_SEEDS.start)
    assert not pools()
    Episode.objects.update(seed=None)
    assert [pool.count for pool in pools()] == [10]


def test_ties_alone_teach_nothing(db):
    judged("ties", range(10), choice="tie")
    with pytest.raises(UserError, match="1 more with a winner"):
        fit_settings()


def test_it_learns_from_frames_alone_and_records_what_it_saw(command, monkeypatch, console):
    play_batch("FindCave", ["teacher", "random"], range(1, 13))
    study = create_study("caves", "FindCave", ["teacher", "random"])
    simulate_raters(study, 24)
    Trace.objects.update(scores=None, rubric={}, measures={})

    result = command("train_reward_model")
    model = RewardModel.objects.get(name=result["reward_model"])
    assert result["held_out_accuracy"] > 0.8 and model.held_out_count >= 5
    assert (model.world, model.simulated) == ("voxel", True)
    assert [row[:2] for row in model.judgments] == [
        [j.pk, 1] for j in study.judgments.order_by("pk")
    ]
    assert model.name in console.get("/rewards/").text
    with pytest.raises(CommandError, match="already a reward model"):
        command("train_reward_model", "--name", model.name)


def test_a_model_is_rebuilt_bit_for_bit_after_its_judgments_have_changed(command):
    study = seen_study(seeds=10)
    sitter = Sitter(study)
    sitter.answer("b", token := sitter.tokens[0], rubric={"left": {"entered_cave": True}})
    sitter.answer_all("b")
    first = command("train_reward_model", "--name", "first", "--seed", 3)
    model = RewardModel.objects.get()
    assert model.recipe["seed"] == 3 and model.recipe["code"] == code_version()
    assert model.sha256 == hashlib.sha256(model.weights.read()).hexdigest()

    Judgment.objects.filter(assignment__token=token).update(
        earlier=list(study.judgments.filter(assignment__token=token).values(*ANSWER)),
        revision=2,
        verdict="a",
        rubric=None,
    )
    Rater.objects.update(excluded=True)
    again = command("train_reward_model", "--repeat", "first")
    assert again["identical"] and again["sha256"] == first["sha256"]

    with pytest.raises(CommandError, match="everything but its name"):
        command("train_reward_model", "--repeat", "first", "--study", "study")
    study.judgments.last().delete()
    with pytest.raises(CommandError, match="1 of the judgments that it learns from"):
        command("train_reward_model", "--repeat", "first")


def test_every_part_of_an_answer_reaches_the_fit_at_any_revision(db):
    sitter = Sitter(study := seen_study(seeds=1, ask_rubric=True, ask_moments=True))
    token = sitter.tokens[0]
    b = translate_side("b", Assignment.objects.get().swapped)
    rubric = {b: {"entered_cave": True}, "better": {"sooner": b, "efficient": "na"}}
    sitter.answer(
        "both_bad", token, rubric=rubric, moments=[{"side": b, "seconds": 2, "good": True}]
    )
    before = record_of(study.judgments.all())
    sitter.answer("a", token, revision=2)
    [old], [new] = (
        read_material(each).opinions for each in (before, record_of(study.judgments.all()))
    )
    assert (old.label, old.both_bad, old.better_at, old.marks) == (0.5, True, [0], [(1, 40, True)])
    assert old.merits == [{}, {"entered_cave": True}]
    assert (new.label, new.both_bad, new.marks) == (1, False, [])


def test_a_contrary_rater_counts_for_little(db):
    study = seen_study()
    for choice in "bbba":
        contrary = Sitter(study).answer_all(choice).rater
    weights = {entry.judgment: entry.weight for entry in record_of(study.judgments.all())}
    theirs = [weights.pop(pk) for pk in contrary.judgments.values_list("pk", flat=True)]
    assert max(theirs) < 0.2 and min(weights.values()) > 0.7


def test_demonstrations_that_beat_random_play_need_no_judgment(command):
    shown = seen_episodes("expert", range(8), 8.0)
    with pytest.raises(CommandError, match="needs whole episodes of 'random' on FindCave"):
        command("train_reward_model", "--demonstrations", "expert")
    seen_episodes("random", [*range(6), TASKS["FindCave"].official_seeds[0]], 0.0)
    result = command("train_reward_model", "--demonstrations", "expert")
    model = RewardModel.objects.get()
    assert (result["judgments"], result["held_out_accuracy"]) == (0, None)
    assert model.taught_by == "demonstrations"
    assert [len(set(side)) for side in zip(*model.recipe["demonstrations"], strict=True)] == [8, 6]
    fresh = [*seen_episodes("new", [50], 7.0), *seen_episodes("new", [51], 1.0), shown[0]]
    good, poor, _ = (each.returns.mean() for each in episode_scores(model, [e.pk for e in fresh]))
    assert good > poor + 1


def test_a_fit_is_kept_if_its_name_is_taken_while_it_waits(command):
    Sitter(seen_study()).answer_all("b")
    queued = command("train_reward_model", "--name", "first", "--queue")["run"]
    command("train_reward_model", "--name", "first")
    execute(queued)
    assert Run.objects.get(pk=queued).result["reward_model"] == f"first-{queued}"
    with pytest.raises(CommandError, match="already a reward model named 'first'"):
        command("train_reward_model", "--name", "first")


def test_the_report_names_the_wrong_answer_and_the_viewer_draws_the_reward(command, console, api):
    study = seen_study()
    Sitter(study).answer_all("b")
    Sitter(study).answer_all("b")
    slip = study.judgments.last()
    Judgment.objects.filter(pk=slip.pk).update(verdict="a", reason="<b>it was dark</b>")
    command("train_reward_model", "--name", "first")
    model = RewardModel.objects.get()
    report = api.get(f"/api/reward-models/{model.pk}/report/").json()["report"]
    assert (model.held_out_count, model.held_out_accuracy) == (24, pytest.approx(23 / 24))
    assert report["agreement"]["share"] == pytest.approx(11 / 12)
    assert [each["judgment"] for each in report["disputes"]] == [slip.pk]
    page = console.get(model.get_absolute_url()).text
    assert "&lt;b&gt;it was dark" in page and page.count('<svg class="plot') == 3

    strong = slip.pair.episode_b

    def drawn():
        return api.get(f"/api/episodes/{strong.pk}/timeline/").json()["series"][1:]

    [series] = drawn()
    assert series["name"] == "Reward if it ended here, by first"
    assert series["values"][-1] > series["values"][10] + 2 and min(series["spread"]) > 0

    store_reward("second")
    scored = command("score_episodes", "--reward-model", "second", "--policy", "strong")
    [series] = drawn()
    rewards = {each["id"]: each["reward"] for each in scored["episodes"]}
    assert len(rewards) == 12 and series["name"].endswith("by second")
    assert series["values"][-1] == pytest.approx(rewards[strong.pk], abs=1e-3)


def test_a_model_scores_only_its_own_task_and_world(command, console, api):
    model, [own] = store_reward(), add_episodes("own", [1])
    [foreign] = add_episodes("real", [1], world="minerl")
    for pk in (foreign.pk, 10**30):
        with pytest.raises(CommandError, match=f"no episode {pk}"):
            command("score_episodes", "--reward-model", model.name, "--episode", pk)
    assert "Draw its reward" not in console.get(foreign.get_absolute_url()).text
    assert "Draw its reward" in console.get(own.get_absolute_url()).text
    console.post(f"/rewards/score/{own.pk}/", {"reward_model": model.name})
    api.post(f"/api/reward-models/{model.pk}/score/", {"policy": "own"})
    queued = Run.objects.filter(kind="score_episodes").values_list("settings", flat=True)
    assert list(queued) == [{"reward_model": model.name, "episodes": [own.pk]}] * 2
