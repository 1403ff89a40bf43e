import io
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from django.core.management import CommandError, call_command
from safetensors.torch import load_file

import worlds
from agent.hierarchy import Agent
from agent.manifest import PRESETS, STARTER, Manifest
from agent.recalling import recall, trail_of
from agent.tables import Table
from jobs.attempts import Attempt
from jobs.models import Run
from raters.duels import DUEL_SEEDS
from rewardmodel.models import RewardModel
from tests.fixtures.rewards import store_reward
from training.algorithms.pupils import Pupil
from trajectories.checkpoints import register_checkpoint
from trajectories.models import Episode, Policy
from trajectories.rollouts import play_batch
from worlds.tasks import AGENT_SIZE, TASKS

LEANINGS = "planner.leanings.weights"


@pytest.fixture
def reward(db, tmp_path):
    """With it comes `tiny`, an untrained agent of two tasks."""
    torch.manual_seed(0)
    tasks, options = ("MakeWaterfall", "FindCave"), ("explore", "finish")
    Agent(Manifest("voxel", tasks, options, PRESETS["tiny"])).save(tmp_path / "tiny.safetensors")
    register_checkpoint("tiny", tmp_path / "tiny.safetensors")
    return store_reward()


def tuning(*more, policy="tiny", reward="liking", name="tuned", steps=30):
    named = ("--policy", policy, "--reward-model", reward, "--name", name)
    return ("tune_planner", *named, "--steps", steps, *more)


def test_tuning_changes_nothing_but_the_planners_leanings_in_its_own_task(command, reward):
    result = command(*tuning())
    child, parent = load_file(result["checkpoint"]), load_file(result["parent_checkpoint"])
    assert [name for name in child if not torch.equal(child[name], parent[name])] == [LEANINGS]
    assert [bool(table.any()) for table in child[LEANINGS]] == [False, True]
    assert Policy.objects.get(name=result["policy"]).parent.name == "tiny"


def test_stored_episodes_alone_teach_it_and_evaluation_seeds_never_do(command, reward, monkeypatch):
    play_batch("FindCave", ["tiny"], [1, 2, 2, TASKS["FindCave"].official_seeds[0], DUEL_SEEDS[5]])
    play_batch("FindCave", ["tiny"], [1])
    with monkeypatch.context() as patch:
        patch.setattr("training.algorithms.pupils.Pupil.practise", None)
        result = command(*tuning(steps=0))
    assert (result["steps"], result["episodes"], result["stored_seeds"]) == (0, 2, [1, 2])
    judged = command("evaluate", "--task", "FindCave", "--policy", "tuned", "--seeds", "2-3")
    assert "tuned on stored episodes of 1 of these seeds" in judged["summary"]


def test_a_stored_episode_gives_back_the_decisions_that_were_made():
    agent, task = Agent.load(STARTER), replace(TASKS["FindCave"], max_steps=260)
    [play] = Table(agent, task, iter([3])).advance(task.max_steps)
    shown = play.playthrough
    frames_at = partial(worlds.replay, task.name, shown.seed, shown.actions, AGENT_SIZE)
    lived = trail_of(agent, play.decisions)
    recalled = recall(agent, task, shown.options, shown.actions, frames_at)
    assert len(lived.starts) > 1
    assert recalled.chosen.tolist() == [each.choice.tolist() for each in play.decisions]
    assert recalled.cues == pytest.approx(lived.cues, abs=0.01)
    assert np.exp(recalled.offered) == pytest.approx(np.exp(lived.offered), abs=0.01)


@pytest.mark.slow
def test_an_interrupted_tuning_goes_on_to_the_very_same_policy(command, reward, monkeypatch):
    monkeypatch.setitem(TASKS, "FindCave", replace(TASKS["FindCave"], max_steps=24))
    monkeypatch.setattr("training.tuning.SNAPSHOT_SECONDS", 0)
    whole, log = command(*tuning(name="whole", steps=120)), Attempt.log

    def interrupted(attempt, step, **curves):
        if attempt.run.points.exists():
            raise KeyboardInterrupt
        log(attempt, step, **curves)

    with monkeypatch.context() as patch, pytest.raises(CommandError, match="Interrupted"):
        patch.setattr(Attempt, "log", interrupted)
        command(*tuning(steps=120))
    assert Run.objects.latest("pk").snapshot
    resumed = command(*tuning(steps=120))
    assert resumed["run"] == whole["run"] + 1
    runs = [Run.objects.get(pk=each["run"]) for each in (whole, resumed)]
    assert runs[0].curves() == runs[1].curves()
    assert len({run.policies.get().sha256 for run in runs}) == 1


def test_practice_stops_an_episode_that_outlasts_its_patience(tmp_path):
    pupil = Pupil(STARTER, TASKS["BuildVillageHouse"], "voxel")
    [plays] = pupil.practise([1], 9, tmp_path, lambda steps: None)
    assert [(len(each.actions), len(each.glimpses)) for each in plays] == [(9, 2)] * 4


def test_it_says_how_long_it_expects_at_the_pace_of_the_last_tuning(reward):
    Run.objects.create(kind="tune_planner", state="done", result={"pace": {"voxel agent": 100}})
    said = io.StringIO()
    call_command(*map(str, tuning("--queue", steps=60_000)), stdout=io.StringIO(), stderr=said)
    assert said.getvalue() == "It will play 60,000 steps, which should take about 10 minutes.\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (tuning(policy="teacher"), "no checkpoint"),
        (tuning(policy="nobody"), "no policy 'nobody'"),
        (tuning(reward="none"), "no reward model 'none'. The latest are: liking"),
        (tuning(name="starter"), "already a policy"),
        (tuning(steps=-1), "Tune for 0 to"),
        (tuning(steps=0), "Roll some out first"),
        (tuning("--stored", 10**6), "0 to 2,000 stored"),
        (tuning("--world", "minerl"), "fitted in voxel, not minerl"),
    ],
)
def test_a_mistake_is_one_line_and_starts_no_run(command, reward, arguments, cause):
    with pytest.raises(CommandError, match=cause) as refusal:
        command(*arguments)
    assert "\n" not in str(refusal.value) and Run.objects.count() == 1


def test_a_reward_from_another_world_takes_a_flag(command, reward):
    RewardModel.objects.update(world="minerl")
    with pytest.raises(CommandError, match="--any-world"):
        command(*tuning())
    assert command(*tuning("--any-world", "--queue"))["run"]


def test_the_page_and_the_api_queue_the_same_tuning(console, api, reward):
    asked = {"policy": "tiny", "name": "tuned", "steps": 30}
    refused = console.post("/training/", asked | {"reward_model": reward.pk, "name": "starter"})
    assert "already a policy" in refused.text
    assert console.post("/training/", asked | {"reward_model": reward.pk}).status_code == 302
    assert api.post("/api/training/tune/", asked | {"reward_model": "liking"}).status_code == 202
    first, second = Run.objects.filter(kind="tune_planner")
    assert first.settings == second.settings


@pytest.mark.slow
def test_the_agent_is_tuned_in_minerl_from_its_videos_and_by_playing(command, reward, minerl):
    RewardModel.objects.update(world="minerl")
    there = ("--world", "minerl", "--any-world")
    command("rollout", "--task", "FindCave", "--policy", "tiny", "--seeds", "1", *there)
    launched = len(minerl.seen("launch", "reset"))
    stored = command(*tuning(*there, steps=0))
    assert stored["stored_seeds"] == [1] and len(minerl.seen("launch", "reset")) == launched
    played = command(*tuning(*there, name="played", steps=1))
    assert played["steps"] > 0 and Policy.objects.get(name="played").world == "minerl"
    assert Episode.objects.count() == 1
