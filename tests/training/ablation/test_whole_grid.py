import pytest
import torch

from agent.hierarchy import Agent
from agent.manifest import PRESETS, Manifest
from benchmarks.servers import running_arena
from jobs.models import Run
from tests.fixtures import wait_for
from tests.fixtures.stacks import SHORT_LEASE
from training.ablation.grid import steps_of
from training.ablation.models import SharedRun
from training.ablation.plan import VARIANTS, Plan
from training.models import InverseModel
from trajectories.catalogue import find_policy
from trajectories.checkpoints import checkpoint_path, register_checkpoint
from trajectories.models import Episode, Policy, Trace

pytestmark = pytest.mark.slow

TINY = (
    *("ablate", "--task", "Treechop:log:1@24", "--seeds", 0, "--steps", 64, "--unseen", 800_000),
    *("--episodes", 5, "--practice", 0, "--epochs", 1, "--preset", "tiny"),
)


def policies(result):
    [table] = result["report"]["tasks"]
    cells = {row["variant"]: row["cells"] for row in table["rows"]}
    return {name: find_policy(found[0]["policy"]) for name, found in cells.items() if found}


def agent_of(policy):
    return Agent.load(checkpoint_path(policy))


def test_every_cell_runs_and_a_larger_grid_pays_only_for_what_is_new(command, short_treechop):
    small = command(*TINY, "--variant", "flat-a2c")
    before = Run.objects.count()
    whole = command(*TINY)
    assert (whole["kept"], Run.objects.count()) == (before, whole["runs"])
    made = policies(whole)
    assert set(VARIANTS) - set(made) == {"no-text", "no-videos"}
    assert policies(small).items() <= made.items()
    levels = {name: agent_of(policy).manifest.levels for name, policy in made.items()}
    assert levels == {name: VARIANTS[name].levels for name in made}
    assert {agent_of(policy).manifest.world_steps for policy in made.values()} == {64}

    clone, untaught = (agent_of(made[name].parent) for name in ("full", "no-demonstrations"))
    assert not clone.motor.seen.weight.equal(untaught.motor.seen.weight)
    assert untaught.motor.allowed.all() and not clone.motor.allowed.all()
    assert untaught.motor.harm(torch.randn(50, 32))[:, 0, 1].exp().max() < 0.01


def test_with_videos_the_full_agent_descends_from_them(command, short_treechop, label_as_videos):
    label_as_videos("filmed")
    made = policies(command(*TINY, "--videos", "filmed", "--variant", "no-videos", "flat-ppo"))
    watched = made["full"].parent.parent
    assert watched.run.settings["policies"] == ["filmed"]
    assert made["flat-ppo"].parent.parent == watched and made["no-videos"].parent.parent is None


@pytest.fixture
def label_as_videos(command):
    """Episodes whose only actions are inferred ones."""

    def label(name):
        command("rollout", "--task", "Treechop", "--policy", "teacher", "--seeds", "1-5")
        run = Run.objects.create(kind="train_inverse_model", state="done")
        model = InverseModel.objects.create(name="m", world="voxel", run=run, steps=1, held_out={})
        for episode in Episode.objects.all():
            model.inferred.create(episode=episode, actions=episode.trace.actions)
        Trace.objects.update(actions=None)
        Episode.objects.update(policy=Policy.objects.create(name=name, world="voxel"))

    return label


def test_the_scheduler_takes_an_ablation_through_one_worker(tmp_path, inside):
    asked = {"tasks": ["Treechop@24"], "variants": [], "seeds": "0", "steps": 64, "unseen": "1"}
    Agent(Manifest("voxel", ("Treechop",), ("finish", "chop"), PRESETS["tiny"])).save(
        clone := tmp_path / "clone.safetensors"
    )
    with running_arena(tmp_path, "serve", "--workers", "1", **SHORT_LEASE) as stack:
        with inside(stack):
            made = {"policy": register_checkpoint("clone", clone).name}
            for step in steps_of(Plan(**asked | {"variants": ["full"]}))[:2]:
                run = Run.objects.create(kind=step.kind, state="done", result=made)
                SharedRun.objects.create(key=step.key, run=run, work=1)
        address = "ablations/{id}/".format(**stack.api("ablations/", asked))
        wait_for(lambda: stack.api(address)["state"] != "running", seconds=600)
        assert stack.api(address)["error"] == ""
        [table] = stack.api(f"{address}report/")["tasks"]
        assert [len(row["cells"]) for row in table["rows"]] == [1]
