import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError

from jobs.models import Run
from raters.duels import DUEL_SEEDS
from tests.trajectories.imports.samples import numbered_video
from training.cloning_orders import clonable_episodes
from training.inverse.learning import draw_play
from training.inverse.orders import Candidate, inverse_model_settings, labelled_play
from training.labelling import CLONABLE, actions_to_clone
from training.models import InferredActions, InverseModel
from trajectories.deletion import delete_episode
from trajectories.footage import ensure_video
from trajectories.models import Episode
from worlds.actions import ACTION_DTYPE
from worlds.errors import UserError
from worlds.tasks import TASKS

TRAIN = ("train_inverse_model", "--policy", "person")


@pytest.fixture
def model(command, recorded):
    recorded(1), recorded(2)
    return command(*TRAIN, "--updates", 1, "--name", "first")


@pytest.fixture
def imported(command, tmp_path):
    def bring(path=None, world="voxel", first=0):
        path = path or numbered_video(tmp_path / f"{first}.mp4", first=first)
        asked = ("--task", "FindCave", "--policy", "films", "--world", world)
        made = command("import_episodes", path, *asked)["episodes"]
        return Episode.objects.get(pk=made[0]["id"])

    return bring


def test_inferred_actions_reach_cloning_and_nothing_else(command, model, imported, api, console):
    video = imported()
    assert actions_to_clone(video) is None
    assert not Episode.objects.filter(CLONABLE, pk=video.pk).exists()

    result = command("label_videos")
    assert (result["inverse_model"], result["labelled"], result["steps"]) == ("first", 1, 6)
    assert len(actions_to_clone(video)) == 6
    assert Episode.objects.get(pk=video.pk).actions is None
    assert api.get(f"/api/episodes/{video.pk}/timeline/").json()["actions"] is None
    assert command("describe_episodes", "--task", "FindCave", "--policy", "films")["steps"] == 0
    assert ">first</a> inferred" in console.get(video.get_absolute_url()).text

    [listed] = api.get(f"/api/inferred-actions/?episode={video.pk}").json()["results"]
    steps = api.get(f"/api/inferred-actions/{listed['id']}/").json()
    assert steps["model"] == InverseModel.objects.get().pk
    assert steps["actions"]["keys"] == actions_to_clone(video)["keys"].tolist()

    again = command("label_videos")
    assert (again["labelled"], again["already_labelled"]) == (0, 1)
    delete_episode(video)
    assert not InferredActions.objects.exists()


def test_cloning_takes_recorded_actions_and_else_the_newest_guess(recorded):
    played, bare = recorded(1), recorded(2)
    bare.trace.delete()
    run = Run.objects.create(kind="train_inverse_model")
    for number in (1, 2):
        model = InverseModel.objects.create(name=number, run=run, steps=1, held_out={})
        guess = np.full(20, number, ACTION_DTYPE).tobytes()
        for episode in (played, bare):
            episode.inferred.create(model=model, actions=guess)
    assert (actions_to_clone(played) == played.actions).all()
    assert set(actions_to_clone(Episode.objects.get(pk=bare.pk))["keys"]) == {2}
    assert Episode.objects.filter(CLONABLE).count() == 2


def test_labelling_skips_a_lost_video_and_stays_in_its_world(command, model, imported):
    imported(world="minerl")
    with pytest.raises(CommandError, match=r"No such episode in voxel.*some in minerl"):
        command("label_videos")
    with pytest.raises(CommandError, match="--any-world"):
        command("label_videos", "--world", "minerl")
    lost = imported(world="minerl", first=9)
    default_storage.delete(lost.video.name)
    result = command("label_videos", "--world", "minerl", "--any-world")
    assert result["labelled"] == 1
    assert result["skipped"] == [{"id": lost.pk, "reason": "Its video is missing from storage."}]


def test_one_seed_is_never_on_both_sides_and_unreadable_play_is_skipped(command, recorded):
    recorded(1, 5), recorded(1, 6, task="MakeWaterfall"), recorded(2, 20)
    stale = recorded(3, world_version=0)
    result = command(*TRAIN, "--updates", 1)
    assert {result["steps"], InverseModel.objects.get().held_out["steps"]} == {11, 20}
    assert [each["id"] for each in result["skipped"]] == [stale.pk]


def test_evaluation_seeds_are_not_learned_from(recorded):
    kept = [recorded(1).pk, recorded(None).pk]
    recorded(TASKS["FindCave"].official_seeds[0]), recorded(DUEL_SEEDS[0])
    found = labelled_play(inverse_model_settings(["person"]))["FindCave"]
    assert [each.episode for each in found] == kept
    assert [each.pk for each in clonable_episodes("FindCave", "person", "voxel")] == kept


def test_a_task_with_few_episodes_is_not_crowded_out():
    many, few = ([Candidate(n, 100, ("seed", n)) for n in ids] for ids in (range(500), (-1, -2)))
    drawn = [each.episode for each in draw_play({"many": many, "few": few}, 1_000, 0)]
    assert len(drawn) == 10
    assert {-1, -2} < set(drawn)


def test_what_could_not_work_is_refused_before_a_run_starts(command, recorded):
    recorded(1), recorded(1)
    with pytest.raises(UserError, match="two or more seeds"):
        inverse_model_settings(["person"])
    recorded(2, world="minerl")
    for arguments, cause in [
        (TRAIN, "minerl and voxel. Choose one"),
        ((*TRAIN, "--steps", 0), "Read 1 to"),
        ((*TRAIN, "--updates", -1), "Train for 1 to"),
        (("train_inverse_model", "--policy", "teacher"), "episodes by teacher"),
        (("label_videos",), "no inverse model yet"),
        (("label_videos", "--model", "mine"), "no inverse model 'mine'"),
    ]:
        with pytest.raises(CommandError, match=cause):
            command(*arguments)
    assert not Run.objects.exists()


def test_the_console_and_the_api_queue_the_same_runs(model, recorded, console, api):
    recorded(3).trace.delete()
    learn = {"policies": ["person"], "tasks": ["FindCave"], "steps": 500, "updates": 7}
    for page, route, asked in [
        ("learn", "inverse-models", learn),
        ("label", "inferred-actions", {"model": "first"}),
    ]:
        assert console.post(f"/training/videos/{page}/", asked).status_code == 302
        assert api.post(f"/api/{route}/", asked, format="json").status_code == 202
        by_api, by_page = Run.objects.order_by("-pk")[:2]
        assert by_api.settings == by_page.settings
        assert asked.items() <= by_api.settings.items()
    taken = console.post("/training/videos/learn/", learn | {"name": "first"})
    assert "already an inverse model" in taken.text


@pytest.mark.slow
def test_it_learns_to_read_a_video_that_was_imported_bare(command, recorded, imported):
    from training.algorithms.inverse.marks import mark

    for seed in range(10):
        recorded(seed, 240)
    command(*TRAIN, "--updates", 200)
    played = recorded(50, 200)
    ensure_video(played)
    video = imported(played.video.path)
    command("label_videos")
    marks = mark(played.actions, actions_to_clone(video))
    assert marks["f1"] > 0.75
    assert marks["mouse"][1]["same_bin_moving"] > 0.8


@pytest.mark.slow
def test_videos_can_be_cloned_from_once_they_are_labelled(command, model, imported):
    for first in range(5):
        imported(world="minerl", first=first)
    clone = ("pretrain", "--task", "FindCave", "--from-policy", "films", "--world", "minerl")
    with pytest.raises(CommandError, match="needs 5 episodes"):
        command(*clone)
    [link] = command("label_videos", "--world", "minerl", "--any-world")["links"]
    assert link["url"].endswith("?from_policy=films&task=FindCave&world=minerl")
    assert command(*clone, "--preset", "tiny")["held_out_losses"]["motor"] > 0
