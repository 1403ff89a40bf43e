import pytest
import torch
from django.core.management import CommandError
from safetensors.torch import load_file

from jobs.models import Run
from rewardmodel.models import RewardModel
from tests.fixtures.rewards import store_reward
from training.evaluation import Outcome, compare, tally
from trajectories.checkpoints import register_checkpoint
from trajectories.models import Policy

EVALUATE = ("evaluate", "--task", "FindCave")


@pytest.fixture
def reward(db, tmp_path, tiny_checkpoint):
    register_checkpoint("tiny", tiny_checkpoint)
    return store_reward()


def tuning(policy="tiny", reward="liking", name="tuned", steps=30):
    return (
        "tune_planner",
        "--policy",
        policy,
        "--reward-model",
        reward,
        "--name",
        name,
        "--steps",
        steps,
    )


def test_tuning_leaves_motor_and_skill_tensors_bit_identical(command, reward):
    result = command(*tuning())
    child, parent = load_file(result["checkpoint"]), load_file(result["parent_checkpoint"])
    changed = {name.split(".")[0] for name in parent if not torch.equal(child[name], parent[name])}
    assert changed == {"planner"} and child.keys() == parent.keys()
    assert Policy.objects.get(name=result["policy"]).parent.name == "tiny"
    assert command(*EVALUATE, "--policy", "tuned", "--seeds", "1")["episodes"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (tuning(policy="teacher"), "no checkpoint"),
        (tuning(policy="nobody"), "no policy 'nobody'"),
        (tuning(reward="none"), "no reward model 'none'. The latest are: liking"),
        (tuning(name="starter"), "already a policy"),
        (tuning(steps=0), "Tune for 1 to"),
        ((*tuning(), "--world", "minerl"), "only in the voxel world"),
        (("pretrain", "--episodes", 1), "Clone from 5"),
        (("pretrain", "--epochs", "nan"), "epochs"),
        (("pretrain", "--task", "Fly"), "no task 'Fly'"),
        ((*EVALUATE, "--policy", "starter", "--seeds", "9-1"), "backwards"),
        ((*EVALUATE, "--policy", "starter", "--seeds", "1000000001"), "Evaluate on lower"),
        (("evaluate", "--task", "Treechop", "--policy", "starter", "--seeds", "1"), "Treechop"),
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
    assert command(*tuning(), "--any-world")["policy"] == "tuned"


def test_evaluation_sets_the_teacher_above_random_play(command):
    result = command(*EVALUATE, "--policy", "teacher", "--against", "random", "--seeds", "1-5")
    assert (result["episodes"], result["crashed"], result["losses"]) == (5, 0, 0)
    assert result["success_rate"] >= 0.6 and result["against"]["success_rate"] == 0
    assert result["rubric"]["entered_cave"] >= result["success_rate"]
    assert result["wins"] >= 3 and result["wins"] + result["ties"] == 5


def test_crashed_seeds_are_in_no_rate_and_a_world_with_no_judge_gives_nulls():
    ours = {1: Outcome(10, True, 9.0), 2: Outcome(10, True, 9.0), 3: Outcome(10, False, 0.0)}
    theirs = {1: Outcome(10, True, 8.95), 2: Outcome(10, False, 2.0)}
    assert [compare(ours, theirs)[key] for key in ("wins", "losses", "ties")] == [1, 0, 1]
    assert [tally(theirs, 3)[key] for key in ("episodes", "crashed", "success_rate")] == [2, 1, 0.5]
    unjudged = {1: Outcome(10, None, None)}
    assert tally(unjudged, 1)["success_rate"] is compare(unjudged, unjudged)["wins"] is None


def test_the_page_and_the_api_queue_the_same_tuning(console, api, reward):
    asked = {"policy": "tiny", "name": "tuned", "steps": 30}
    refused = console.post("/training/", asked | {"reward_model": reward.pk, "name": "starter"})
    assert "already a policy" in refused.text
    assert console.post("/training/", asked | {"reward_model": reward.pk}).status_code == 302
    assert api.post("/api/training/tune/", asked | {"reward_model": "liking"}).status_code == 202
    first, second = Run.objects.filter(kind="tune_planner")
    assert first.settings == second.settings
