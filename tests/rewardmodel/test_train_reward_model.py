import numpy as np
import pytest
from django.core.management import CommandError

from jobs.models import Run
from raters.models import Rater
from raters.simulation import simulate_raters
from raters.studies import create_study
from rewardmodel import cache
from rewardmodel.evidence import fit_settings
from rewardmodel.models import Features, RewardModel
from tests.fixtures.studies import Sitter, add_episodes
from trajectories.models import Trace
from trajectories.rollouts import play_batch
from worlds.errors import UserError
from worlds.tasks import TASKS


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


def test_ties_alone_teach_nothing(db):
    judged("ties", range(10), choice="tie")
    with pytest.raises(UserError, match="1 more with a winner"):
        fit_settings()


def test_it_learns_from_frames_alone_and_records_what_it_saw(command, monkeypatch, console):
    play_batch("FindCave", ["teacher", "random"], range(1, 13))
    study = create_study("caves", "FindCave", ["teacher", "random"])
    simulate_raters(study, 60)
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

    episode = Features.objects.first().episode_id
    [kept] = cache.cached_features([episode], lambda done: pytest.fail("It was encoded again."))
    monkeypatch.setattr(cache, "ENCODER", "another")
    [remade] = cache.cached_features([episode], lambda done: None)
    assert np.array_equal(kept, remade) and Features.objects.filter(episode=episode).count() == 2
