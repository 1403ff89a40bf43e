from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from django.core.management import CommandError
from safetensors.torch import load_file, save_file

from agent.hierarchy import Agent
from agent.manifest import PRESETS, SOLE_OPTION, Manifest, metadata_of, read_manifest
from agent.tables import Table
from jobs.attempts import Attempt
from jobs.models import Run
from training.algorithms.hierarchy.learner import HierarchyLearner
from training.algorithms.hierarchy.settings import HierarchySettings, ReplaySettings
from training.algorithms.rewarded.budget import MAX_WORLD_STEPS
from training.algorithms.rewarded.settings import Schedule
from trajectories.checkpoints import register_checkpoint
from worlds.errors import UserError
from worlds.tasks import TASKS

TINY = Manifest("voxel", ("FindCave", "Treechop"), ("finish", "walk", "chop"), PRESETS["tiny"])
SMALL = {"schedule": Schedule(2, 16), "replay": ReplaySettings(256, 4, 4), "updates": 1}


def untrained(manifest=TINY):
    torch.manual_seed(0)
    agent = Agent(manifest).eval()
    agent.planner.offered[:, 0] = False
    return agent


@pytest.fixture
def enrol(db, tmp_path, monkeypatch):
    small = partial(HierarchySettings, **SMALL)
    monkeypatch.setattr("training.hierarchy.run.HierarchySettings", small)

    def enrol(**changes):
        untrained(replace(TINY, **changes)).save(tmp_path / "tiny.safetensors")
        register_checkpoint("tiny", tmp_path / "tiny.safetensors")

    return enrol


def training(*more, policy="tiny", name="trained", steps=96):
    named = ("--policy", policy, "--task", "Treechop", "--name", name)
    return ("train_hierarchy", *named, "--steps", steps, "--episode-steps", 40, *more)


def played(checkpoint, task):
    brief = replace(TASKS[task], max_steps=32)
    [play] = Table(Agent.load(Path(checkpoint)), brief, iter([5]), 1).advance(32)
    return play.playthrough


def test_it_changes_its_own_task_alone_and_keeps_no_critic(command, enrol):
    enrol(world_steps=1_000)
    result = command(*training("--option-steps", 12))
    child, parent = load_file(result["checkpoint"]), load_file(result["parent_checkpoint"])
    changed = [name for name in parent if not torch.equal(child[name], parent[name])]
    assert changed == ["planner.leanings.weights"] and not child[changed[0]][0].any()
    own = {name.removesuffix("@Treechop") for name in child.keys() - parent.keys()}
    assert own - parent.keys() == {"skills.option_steps"}
    for name in ("skills.goal.linear.weight", "motor.seen.weight"):
        assert not torch.equal(child[f"{name}@Treechop"], parent[name])

    before, after = (played(result[key], "FindCave") for key in ("parent_checkpoint", "checkpoint"))
    assert np.array_equal(before.actions, after.actions) and before.options == after.options
    assert [span.start for span in played(result["checkpoint"], "Treechop").options] == [0, 12, 24]

    assert result["world_steps"] == read_manifest(Path(result["checkpoint"])).world_steps == 1_096
    assert (result["learning"]["episodes"], result["learning"]["points"][-1]["steps"]) == (2, 96)
    assert {"success", "return"} <= Run.objects.get(pk=result["run"]).curves().keys()


def test_it_trains_an_agent_without_a_planner(command, enrol):
    enrol(tasks=("Treechop",), options=("finish", SOLE_OPTION), levels=2)
    assert command(*training(steps=64))["steps"] == 64


def test_an_interrupted_run_goes_on_from_its_snapshot(command, enrol, monkeypatch):
    enrol()
    monkeypatch.setattr("training.rewarded.running.SNAPSHOT_SECONDS", 0)
    shares, progress = [], Attempt.progress

    def interrupting(attempt, share, note=""):
        shares.append(round(share * 96))
        if len(shares) == 2:
            raise KeyboardInterrupt
        progress(attempt, share, note)

    monkeypatch.setattr(Attempt, "progress", interrupting)
    with pytest.raises(CommandError, match="Run the same command"):
        command(*training())
    assert command(*training())["world_steps"] == 96
    assert shares == [32, 64, 64, 96]
    logged = Run.objects.get().curves()["reward in 1,000 steps"]
    assert [step for step, _ in logged] == [32, 64, 96]


def test_a_snapshot_holds_all_that_the_next_lesson_depends_on(tmp_path):
    first, second = (
        HierarchyLearner(untrained(), TASKS["Treechop"], 200, seed, HierarchySettings(**SMALL))
        for seed in (0, 1)
    )
    first.learn(first.playground.play(16), 1.0, np.random.default_rng(0))
    rows = first.playground.play(16)
    first.save(tmp_path / "snapshot")
    second.restore(tmp_path / "snapshot")
    for name, learner in (("first", first), ("second", second)):
        learner.learn(rows, 1.0, np.random.default_rng(0))
        learner.product("").save(tmp_path / name)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (("--steps", 101), "1 to 100 steps"),
        (("--task", "FindCave"), "pays no reward"),
        (("--task", "ObtainDiamond"), "was not trained on ObtainDiamond"),
        (("--policy", "teacher"), "no cloned agent"),
        (("--until", "diamond"), "no milestone 'diamond'"),
        (("--without", "luck"), "no mechanism 'luck'"),
        (("--option-steps", 7), "multiple of 4"),
        (("--world", "minerl"), "voxel world only"),
    ],
)
def test_a_run_that_could_not_work_is_refused_at_once(command, enrol, more, said):
    enrol(world_steps=MAX_WORLD_STEPS - 100)
    with pytest.raises(CommandError, match=said):
        command(*training(*more))
    assert not Run.objects.exists()


def test_the_form_and_the_api_order_the_same_run(enrol, admin_client):
    enrol()
    asked = {"policy": "tiny", "task": "Treechop", "name": "trained", "steps": 500}
    asked |= {"until": "log:8", "without": ["curiosity"]}
    assert admin_client.post("/training/hierarchy/", asked).status_code == 302
    answer = admin_client.post("/api/training/hierarchy/", asked, "application/json")
    assert answer.status_code == 202
    by_api, by_form = Run.objects.order_by("-pk")
    assert by_api.settings == by_form.settings and asked.items() <= by_api.settings.items()


@pytest.mark.parametrize("damage", [torch.tensor(-4), torch.zeros(2), None])
def test_a_damaged_specialist_is_refused(tmp_path, damage):
    agent, path = untrained(), tmp_path / "agent.safetensors"
    agent.specialists["Treechop"] = agent.levels_for(1).copy()
    agent.save(path)
    tensors = load_file(path) | {"skills.option_steps@Treechop": damage}
    save_file({name: t for name, t in tensors.items() if t is not None}, path, metadata_of([TINY]))
    with pytest.raises(UserError, match="do not match"):
        Agent.load(path)
