from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
import pytest
import torch
from django.core.management import CommandError
from safetensors.torch import load_file

from agent.hierarchy import Agent
from agent.manifest import PRESETS, STARTER, Manifest, read_manifest
from agent.tables import Table
from jobs.models import Run
from training.algorithms.cloning import Cloner, CloningSettings
from training.algorithms.curriculum import Curriculum, Plan
from training.algorithms.demonstrations import (
    Corrections,
    Demonstration,
    Sightings,
    replayed,
    worth_keeping,
)
from training.algorithms.lessons import FORESEEN, UNKNOWN, lessons_of
from training.algorithms.practice import Exercise, practise
from training.algorithms.shelf import Shelf
from trajectories.models import Episode, Policy
from trajectories.rollouts import play_batch
from worlds.actions import ACTION_DTYPE, BIT
from worlds.events import UNCOUNTED, Event
from worlds.playthrough import OptionSpan
from worlds.tasks import TASKS
from worlds.teachers.players import COACHES
from worlds.voxel.items import ITEM_NAMES

WATERFALL = TASKS["MakeWaterfall"]
TOY = Manifest("voxel", ("FindCave",), ("finish", "walk"), PRESETS["tiny"])
SMALL = ("pretrain", "--task", "CreateVillageAnimalPen", "--episodes", 5, "--preset", "tiny")


def toy(seed, held_out=False, events=()):
    """It walks while the picture is bright, and ends after 61 steps."""
    bright = np.random.default_rng(seed).random(61) < 0.5
    actions = np.zeros(61, ACTION_DTYPE)
    actions["keys"] = bright * BIT["forward"]
    actions["keys"][-1] = BIT["ESC"]
    frames = {step: np.full((64, 64, 3), 200 * lit, np.uint8) for step, lit in enumerate(bright)}
    options, seen = [OptionSpan(0, "walk"), OptionSpan(60, "finish")], Sightings(frames)
    seen.events = list(events)
    return Demonstration("FindCave", 3_600, actions, options, lambda _: seen, held_out)


@pytest.fixture
def shelf(tmp_path):
    shelf = Shelf(tmp_path, TOY)
    shelf.add(toy(seed, held_out=seed % 5 == 4) for seed in range(10))
    return shelf


def blank_pupil():
    torch.manual_seed(0)
    agent = Agent(TOY)
    agent.motor.allowed.fill_(False)
    return agent


def test_cloning_shows_the_networks_what_they_saw_in_play():
    agent = Agent.load(STARTER)
    table = Table(agent, WATERFALL, iter(range(1, 5)))
    while not (ended := table.advance(48)):
        pass
    play, shown = ended[0], ended[0].playthrough
    sightings = partial(replayed, WATERFALL, shown.seed, shown.actions, ())
    rows, frames = lessons_of(
        Demonstration(WATERFALL.name, 6_000, shown.actions, shown.options, sightings, False),
        agent.manifest,
    )
    at = rows[np.isin(rows["step"], [each.span.start for each in play.decisions])]
    now, earlier = (torch.tensor(np.array(frames)[at[k]]) for k in ("frame", "earlier_frame"))
    with torch.no_grad():
        held = (torch.tensor(at[name].copy()) for name in ("interface", "items"))
        features = agent.motor.belongings(agent.motor.see(now, earlier), *held).numpy()
    assert features == pytest.approx(np.array([each.features for each in play.decisions]), abs=1e-3)
    assert at["choice"][:, 0].tolist() == [each.choice[0] for each in play.decisions]
    for row, decision in zip(at, play.decisions, strict=True):
        assert row["before"]["context"] == pytest.approx(decision.situation.context[:-1], abs=1e-6)
        assert row["past_options"].tolist() == decision.situation.options.tolist()


def test_the_motor_policy_learns_from_pixels_and_only_shown_keys_are_allowed(shelf):
    cloner = Cloner(blank_pupil(), CloningSettings(batch=32, learning_rate=1e-2))
    list(cloner.learn(shelf, range(80), 80, np.random.default_rng(0)))
    losses = cloner.held_out_losses(shelf)
    assert losses["motor"] < 0.2 and losses["value"] < 0.02  # a coin toss costs 0.69
    assert cloner.agent.motor.allowed[1, :-2, 1:].nonzero().tolist() == [[0, 0]]  # forward


@pytest.mark.parametrize("lasted", [100, 1_000])
def test_no_rhythm_of_taps_falls_between_the_steps_that_are_kept(lasted):
    kept = [step for step in range(2_000) if worth_keeping(step, lasted)]
    assert all({step % period for step in kept} == set(range(period)) for period in range(2, 11))
    assert len(kept) <= 1_000


def test_what_a_recording_does_not_tell_is_not_foreseen():
    def known(events):
        foreseen = lessons_of(toy(0, events=events), TOY)[0]["foreseen"][0]
        return {name: n for name, n in zip(FORESEEN, foreseen, strict=True) if n != UNKNOWN}

    assert known([]) == {}
    assert known([UNCOUNTED | Event.MENU] * 61) == {"MENU": 1}
    assert known([0] * 9 + [Event.LOST] + [Event.GAINED] * 51) == {
        "GAINED": 0,
        "LOST": 1,
        "MENU": 0,
    }


def test_a_half_written_lot_is_dropped_and_the_earlier_ones_are_kept(shelf, tmp_path):
    def dying():
        yield toy(20)
        raise KeyboardInterrupt

    before = shelf.rows.copy()
    with pytest.raises(KeyboardInterrupt):
        shelf.add(dying())
    again = Shelf(tmp_path, TOY)
    again.add([toy(21)])
    rows, frames = lessons_of(toy(21), TOY)
    assert again.rows[: len(before)].tobytes() == before.tobytes()
    new = again.rows[len(before) :]
    assert np.array_equal(again.frames(new["frame"]), np.array(frames)[rows["frame"]])


def test_a_resumed_curriculum_ends_with_the_same_weights_as_an_unbroken_one(shelf, tmp_path):
    def begin():
        return Curriculum(blank_pupil(), Plan(8, (), 0, 2, 0), CloningSettings(batch=16), 0)

    unbroken, resumed = begin(), begin()
    unbroken.next_round(shelf, lambda *_: None)
    unbroken.save(tmp_path / "snapshot")
    resumed.restore(tmp_path / "snapshot")
    for each in (unbroken, resumed):
        each.next_round(shelf, lambda *_: None)
    ours, theirs = (each.cloner.state_dict() for each in (unbroken, resumed))
    assert resumed.round == 2 and all(torch.equal(ours[name], theirs[name]) for name in ours)


def test_a_clearly_worse_checkpoint_is_not_chosen():
    curriculum = Curriculum(blank_pupil(), Plan(1, (), 0, 1, 0), CloningSettings(), 0)
    for name, merit in (("early", 5.0), ("about as good", 4.5), ("worse", 3.0)):
        curriculum._consider(name, merit, error=0.5)
    assert curriculum.chosen == "about as good"


def test_practice_records_the_coachs_actions_beside_the_learners():
    starter = Agent.load(STARTER)
    torch.manual_seed(0)
    novice = Agent(starter.manifest).eval()
    novice.planner.offered.copy_(starter.planner.offered)
    exercises = [Exercise(replace(WATERFALL, max_steps=60), 1, help) for help in (0.0, 1.0)]
    played = {each.exercise.help: each.demonstration for each in practise(novice, exercises)}
    assert played[1.0].actions.tolist() == played[1.0].corrections.actions.tolist()
    assert played[0.0].actions.tolist() != played[0.0].corrections.actions.tolist()
    assert played[0.0].corrections.choices[0].tolist() == played[1.0].corrections.chosen[0].tolist()


def test_a_held_key_is_thinned_out_of_a_rewarded_task_and_every_change_is_kept():
    actions = np.zeros(2_000, ACTION_DTYPE)
    actions["keys"], actions["yaw"][1_000] = BIT["attack"], 10
    seen = Sightings(defaultdict(lambda: np.zeros((64, 64, 3), np.uint8)))
    options = [OptionSpan(0, "walk"), OptionSpan(1_500, "dig")]

    def kept(task):
        shown = Demonstration(task, 8_000, actions, options, lambda _: seen, False)
        manifest = replace(TOY, tasks=(task,), options=(*TOY.options, "dig"))
        return set(lessons_of(shown, manifest)[0]["step"].tolist())

    assert {996, 1_000, 1_004, 1_496, 1_500, 1_501} <= kept("Treechop")
    assert len(kept("Treechop")) < len(kept("FindCave")) / 4


def test_no_correction_of_a_learner_that_is_stuck_is_thinned_out():
    played, advised = np.zeros((2, 400), ACTION_DTYPE)
    played["keys"], advised["keys"][:200], advised["yaw"][200:] = BIT["attack"], BIT["attack"], 10
    seen = Sightings(defaultdict(lambda: np.zeros((64, 64, 3), np.uint8)))
    walking = np.tile([TOY.options.index("walk"), 0, 0], (100, 1))
    corrections = Corrections(advised, walking, walking, np.zeros((100, 8)))
    shown = Demonstration("Treechop", 8_000, played, [], lambda _: seen, False, corrections)
    kept = set(lessons_of(shown, replace(TOY, tasks=("Treechop",)))[0]["step"].tolist())
    assert set(range(200, 400, 4)) <= kept and len(kept & set(range(40, 180, 4))) < 15


def test_a_long_task_is_practised_in_parts_and_its_lessons_follow_the_cursor_at_a_table():
    task, coach = TASKS["ObtainIronIngot"], COACHES["ObtainIronIngot"]
    options = ("finish", *coach.OPTIONS)
    manifest = Manifest("voxel", (task.name,), options, PRESETS["tiny"], items=ITEM_NAMES)
    novice = Agent(manifest).eval()
    novice.planner.offered[0, 0] = False
    (played,) = practise(novice, [Exercise(task, 2, 1.0)])
    rows, _ = lessons_of(played.demonstration, manifest)
    since = played.demonstration.corrections.since
    assert 0 < since <= rows["step"].min() and rows["step"].max() < since + coach.AMPLE
    picking = rows[rows["intent"]["option"] == options.index("pick_wooden_pickaxe")]
    page = pytest.approx([1, (139 - 320) * 0.15 / 60, (149 - 180) * 0.15 / 60], abs=0.03)
    assert picking["interface"][-1, 1:] == page


@pytest.mark.slow
def test_one_command_teaches_the_starter_all_eight_tasks(command, monkeypatch):
    for name, task in TASKS.items():
        monkeypatch.setitem(TASKS, name, replace(task, max_steps=120))
    asked = ("--episodes", 5, "--practice", 1, "--epochs", 0.1, "--start-from", "starter")
    agent = Agent.load(command("pretrain", "--task", *TASKS, *asked)["checkpoint"])
    assert agent.manifest.tasks == tuple(TASKS) and agent.manifest.items == ITEM_NAMES
    for task, offered in zip(TASKS, agent.planner.offered.tolist(), strict=True):
        assert set() < set(compress(agent.manifest.options, offered)) <= set(COACHES[task].OPTIONS)
    assert agent.motor.belongings.tally.counts.weight.any()


@pytest.mark.slow
def test_pretrain_goes_on_after_an_interruption_and_can_be_extended(command, monkeypatch):
    next_round, rounds = Curriculum.next_round, []

    def once_interrupted(curriculum, *arguments):
        rounds.append(curriculum.round)
        if rounds == [0, 1]:
            raise KeyboardInterrupt
        return next_round(curriculum, *arguments)

    monkeypatch.setattr(Curriculum, "next_round", once_interrupted)
    asked = (*SMALL, "--practice", 1, "--epochs", 1, "--name", "first")
    with pytest.raises(CommandError, match="same command"):
        command(*asked)
    first = command(*asked)
    assert rounds == [0, 1, 1] and Run.objects.count() == 1 and Episode.objects.count() == 5
    assert "CreateVillageAnimalPen success" in str(Policy.objects.get(name="first").run.curves())

    play_batch("MakeWaterfall", ["teacher"], range(1, 6))
    Policy.objects.filter(name="teacher").update(name="recorded", kind=Policy.Kind.EXTERNAL)
    more = ("--task", "MakeWaterfall", "--from-policy", "recorded", "--start-from", "first")
    second = command("pretrain", *more, "--episodes", 5, "--epochs", 0.1, "--name", "second")
    old, new = (read_manifest(each["checkpoint"], "MakeWaterfall") for each in (first, second))
    assert new.tasks == ("MakeWaterfall",) and new.sizes == old.sizes
    assert set(new.language.words) > set(old.language.words)
    assert first["text_goals"].keys() == {"phrase_to_option", "clip_to_text"}
    assert new.options[: len(old.options)] == old.options and "pour" not in new.options
    before, after = (load_file(each["checkpoint"]) for each in (first, second))
    assert after["planner.offered#1"][0, len(old.options) :].all()
    assert all((after[name] == before[name]).all() for name in before)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--from-policy", "random"), "needs 5 episodes of FindCave with actions"),
        (("--from-policy", "teacher", "--practice", 5), "cloned from the coach"),
        (("--world", "minerl"), "cannot play in minerl"),
        (("--start-from", "teacher"), "no checkpoint"),
        (("--practice", -1), "Practise for 0"),
    ],
)
def test_a_cloning_that_could_not_work_is_refused_at_once(command, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        command("pretrain", *arguments)
    assert not Run.objects.exists()


def test_the_page_and_the_api_queue_the_same_cloning(console, api):
    asked = {"name": "new", "task": ["FindCave"], "episodes": 20, "epochs": 2}
    page = asked | {"world": "voxel", "preset": "cpu", "from_policy": ["coach"]}
    assert console.post("/training/clone/", page).status_code == 302
    assert api.post("/api/training/pretrain/", asked).status_code == 202
    first, second = Run.objects.all()
    assert first.settings == second.settings and first.settings["practice"] == 12_000
