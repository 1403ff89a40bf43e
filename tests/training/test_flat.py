from dataclasses import replace

import numpy as np
import pytest
import torch
from django.core.management import CommandError

from agent.choices import draw
from agent.hierarchy import Agent
from agent.manifest import PRESETS, SOLE_OPTION, Manifest
from jobs.models import Run
from training.algorithms.rewarded.flat import FlatLearner
from training.algorithms.rewarded.networks import as_played
from training.algorithms.rewarded.stretches import column, intent_of, step_dtype
from training.flat.orders import ALGORITHMS
from trajectories.catalogue import find_policy
from trajectories.checkpoints import checkpoint_path, register_checkpoint
from worlds.tasks import TASKS

FLAT = Manifest("voxel", ("Treechop",), ("finish", SOLE_OPTION), PRESETS["tiny"], levels=1)
ATTACK = 4  # among the controls
TRAIN = ("train_flat", "--task", "Treechop", "--episode-steps", 20)


def flat_agent():
    torch.manual_seed(0)
    agent = Agent(FLAT).eval()
    agent.planner.offered[0, 0] = False
    return agent


@pytest.fixture
def clone(db, tmp_path):
    flat_agent().save(tmp_path / "flat")
    return register_checkpoint("clone", tmp_path / "flat")


def attacks_after_lessons(algorithm, **changes):
    """The chance of attacking, with a tree in view and without. Only the first is paid."""
    schedule, motor = ALGORITHMS[algorithm]
    motor = replace(motor, rate=5e-3, discount=0.0, **changes)
    learner = FlatLearner(flat_agent(), TASKS["Treechop"], 1, 0, schedule, motor)
    rng, rows = np.random.default_rng(0), np.zeros(256, step_dtype(32))
    tree = np.arange(len(rows)) % 2 == 0
    rows["features"], rows["option"] = np.where(tree, 1, -1)[:, None], 1
    rows["acted"][:-1] = rows["alive"][:] = True
    asked = column(rows, "features"), intent_of(rows), column(rows, "goal"), column(rows, "age")
    for _ in range(25):
        with torch.no_grad():
            choices = as_played(learner.levels.motor(*asked))
        rows["controls"] = draw(choices, rng.random(rows["controls"].shape))
        rows["reward"] = rows["controls"][:, ATTACK] * np.where(tree, 1, -1)
        learner.learn(rows, 1.0, rng)
    return choices[:2, ATTACK, 1].exp().tolist()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_it_learns_what_pays_where(algorithm):
    at_tree, elsewhere = attacks_after_lessons(algorithm)
    assert at_tree > 0.9 and elsewhere < 0.1


def test_a_strong_pull_holds_it_near_its_clone():
    assert attacks_after_lessons("ppo", kl_weight=20.0) == pytest.approx([0.5, 0.5], abs=0.2)


def test_the_result_is_an_ordinary_policy_with_its_steps_counted_and_its_vision_unchanged(
    clone, command
):
    made = command(*TRAIN, "--policy", "clone", "--name", "a", "--steps", 700, "--algorithm", "a2c")
    policy = find_policy(made["policy"])
    before, after = (Agent.load(checkpoint_path(each)) for each in (clone, policy))
    assert (policy.parent, after.manifest.levels, after.manifest.world_steps) == (clone, 1, 700)
    assert made["learning"]["episodes"] == 32
    assert all(map(torch.equal, *(a.motor.encoder.state_dict().values() for a in (before, after))))
    heads = (agent.levels_for(0).motor.seen.weight for agent in (before, after))
    assert not torch.equal(*heads)
    judged = command("evaluate", *TRAIN[1:], "--policy", "a", "--seeds", 800_000)
    assert (judged["episodes"], judged["crashed"]) == (1, 0)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--steps", 8_000_001), "1 to 8,000,000 steps"),
        (("--kl-weight", "nan"), "KL weight"),
        (("--learning-rate", 0), "learning rate"),
        (("--policy", "deep"), "pretrain --levels 1 --task Treechop"),
    ],
)
def test_what_could_not_work_is_refused_at_once(clone, command, tmp_path, flags, message):
    Agent(replace(FLAT, levels=3)).save(tmp_path / "deep")
    register_checkpoint("deep", tmp_path / "deep")
    with pytest.raises(CommandError, match=message):
        command(*TRAIN, "--policy", "clone", "--name", "new", *flags)
    assert not Run.objects.exists()


def test_the_console_and_the_api_queue_the_same_run(clone, console, api):
    asked = {"policy": "clone", "task": "Treechop", "name": "new", "steps": 9, "algorithm": "a2c"}
    assert console.post("/training/flat/", asked).status_code == 302
    assert api.post("/api/training/flat/", asked, format="json").status_code == 202
    first, second = Run.objects.filter(kind="train_flat")
    assert first.settings == second.settings and first.settings["algorithm"] == "a2c"


@pytest.mark.slow
def test_a_deeper_clone_gets_one_flat_twin_with_the_same_lessons_and_coaching(
    command, short_treechop
):
    cloning = ("--episodes", 5, "--epochs", 1, "--practice", 50, "--preset", "tiny", "--seed", 3)
    command("pretrain", "--name", "deep", "--task", "Treechop", *cloning)
    for name in ALGORITHMS:
        command(*TRAIN, "--policy", "deep", "--name", name, "--steps", 16, "--algorithm", name)
    deep, twin = Run.objects.filter(kind="pretrain").order_by("pk")
    assert twin.settings == deep.settings | {"name": "deep-flat-Treechop", "levels": 1}
    assert twin.seed == 3 and set(twin.result["held_out_losses"]) >= {"motor", "value"}
    assert {find_policy(name).parent.run for name in ALGORITHMS} == {twin}
