import pytest
import torch
from django.core.management import CommandError

from agent.hierarchy import Agent
from agent.manifest import PRESETS, Manifest, read_manifest
from agent.phrases import OWN_WORDS, Language
from trajectories.checkpoints import checkpoint_path, register_checkpoint
from trajectories.models import Batch, Policy, Trace
from trajectories.telling import tell

ROLLOUT = ("rollout", "--task", "FindCave", "--seeds", 1, "--policy")


@pytest.fixture
def listener(db, settings, tmp_path, tiny_checkpoint):
    """It never finishes by itself, and knows one word for each of its two options."""
    settings.MEDIA_ROOT = tmp_path / "files"
    language = Language(OWN_WORDS, ("explor", "stop"))
    options = ("explore", "finish")
    agent = Agent(Manifest("voxel", ("FindCave",), options, PRESETS["tiny"], language=language))
    agent.planner.next_option.bias.data[1] = -100
    goals = agent.planner.text_goals
    torch.nn.init.eye_(goals.text.weight)
    torch.nn.init.eye_(goals.meanings)
    agent.save(tmp_path / "listener")
    register_checkpoint("deaf", tiny_checkpoint)
    return register_checkpoint("listener", tmp_path / "listener")


def test_a_phrase_chooses_the_option_and_the_episode_belongs_to_a_child(command, listener):
    [episode] = command(*ROLLOUT, "listener", "--say", " Please  STOP ")["episodes"]
    assert (episode["policy"], episode["steps"]) == ("listener: Please STOP", 1)
    assert Trace.objects.get().options[0]["probabilities"]["finish"] > 0.99
    assert Policy.objects.get(name=episode["policy"]).parent == listener
    assert not listener.episodes.exists()


def test_the_page_and_the_api_find_one_child_and_leave_the_teacher_as_it_is(console, api, listener):
    asked = {"task": "FindCave", "world": "voxel", "seeds": "1", "say": "go exploring"}
    asked["policies"] = ["listener", "teacher"]
    assert console.post("/batches/new/", asked).status_code == 302
    assert api.post("/api/batches/", asked, format="json").status_code == 201
    for batch in Batch.objects.all():
        assert set(map(str, batch.policies.all())) == {"teacher", "listener: go exploring"}


def test_long_phrases_and_taken_names_still_get_children_of_their_own(listener):
    Policy.objects.create(name="listener: stop", world="voxel")
    phrases = ["stop", "stop " * 30 + "now", "stop " * 30 + "<b>"]
    children = [tell(listener, phrase, "FindCave") for phrase in phrases]
    assert [read_manifest(checkpoint_path(each)).language.said for each in children] == phrases


@pytest.mark.parametrize(
    ("policies", "phrase", "cause"),
    [
        (["listener"], "the tango", "knows none of the words"),
        (["listener"], " ", "1 to 200 printable"),
        (["listener"], "stop " * 50, "1 to 200 printable"),
        (["listener", "deaf"], "stop", "'deaf' has no text goals"),
        (["teacher"], "stop", "Only a learned policy"),
    ],
)
def test_a_phrase_that_cannot_be_followed_leaves_nothing(
    command, listener, policies, phrase, cause
):
    with pytest.raises(CommandError, match=cause):
        command(*ROLLOUT, *policies, "--say", phrase)
    assert not Batch.objects.exists() and not listener.children.exists()
