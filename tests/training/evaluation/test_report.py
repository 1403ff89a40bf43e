import io

import numpy as np
import pytest
from django.core.management import CommandError
from PIL import Image

import worlds
from agent.playing import play
from benchmarks.made_up import fill
from jobs.models import Run
from raters.models import Study
from training.algorithms.rewarded import curve
from training.evaluation.orders import task_of
from trajectories.checkpoints import register_checkpoint

IRON = ("evaluate", "--task", "ObtainIronIngot", "--policy", "teacher")


def report(console, result, query=""):
    return console.get(result["links"][0]["url"] + query).text


def test_the_report_has_each_milestones_step_and_the_frame_of_that_step(command, console, api):
    asked = ("--task", "Treechop", "--policy", "teacher", "--against", "random", "--seeds", "2,1")
    result = command("evaluate", *asked, "--until", "log:8", "--episode-steps", 600)
    ours, theirs = result["details"]
    assert (result["success_rate"], result["mean_reward"]) == (1, 8)
    names = [row["name"] for row in ours["milestones"]]
    assert names == ["log", "2 logs", "4 logs", "6 logs", "8 logs"]
    assert [play["seed"] for play in ours["plays"]] == [2, 1] and not ours["stalls"]
    assert sum(stall["episodes"] for stall in theirs["stalls"]) == 2

    [played] = play(task_of(Run.objects.get().settings), [1], "teacher")
    steps = ours["plays"][1]["milestones"]
    assert (steps["log"], steps["8 logs"]) == (played.milestones["log"], len(played.actions) - 1)
    picture = ours["milestones"][0]["picture"]
    address = f"/api/runs/{result['run']}/exhibits/{picture['exhibit']}/"
    jpeg = api.get(address, headers={"Accept": "image/jpeg"}).getvalue()
    [frame] = worlds.replay("Treechop", 1, played.actions, only=np.array([steps["log"] + 1]))
    assert np.abs(np.array(Image.open(io.BytesIO(jpeg)), int) - frame).mean() < 4
    assert ours["milestones"][-1]["picture"]["step"] == steps["8 logs"]

    assert address in report(console, result) and "None failed." in report(console, result)
    assert "Before any milestone" in report(console, result, "?against")
    assert result["links"][0]["url"] in console.get("/training/evaluate/").text


def test_simulated_raters_are_never_passed_off_as_people(command, console, operator):
    asked = ("--task", "FindCave", "--policy", "teacher", "--seeds", "22")
    result = command("evaluate", *asked)
    assert result["details"][0]["preference"] is None
    assert "Nobody has rated it" in report(console, result)

    fill(operator, 20)
    assert "by people" in report(console, result) and "simulated r" not in report(console, result)
    Study.objects.update(simulated=True)
    assert "simulated raters" in report(console, result)
    assert "Human preference" not in report(console, result)
    assert "Simulated raters rank teacher" in command("evaluate", *asked)["summary"]


def test_the_learning_curve_is_that_of_the_ancestor_who_learned_the_task(
    command, console, tiny_checkpoint
):
    learning = curve.LearningCurve([curve.Outcome(1_234, True, 1.0, 9)]).summary(2_000)
    parent = None
    for name, task in (("<b>learner", "FindCave"), ("child", "Treechop")):
        run = Run.objects.create(settings={"task": task}, result={"learning": learning})
        parent = register_checkpoint(name, tiny_checkpoint, parent=parent, run=run)
    result = command("evaluate", "--task", "FindCave", "--policy", "child", "--seeds", "1")
    assert result["details"][0]["learning"]["policy"] == "<b>learner"
    page = report(console, result)
    assert "After 1,234 steps" in page and "0.40 of 1" in page and "&lt;b&gt;learner" in page


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((*IRON, "--until", "diamond"), "no milestone 'diamond'"),
        ((*IRON, "--episode-steps", 0), "1 to 18,000 steps"),
        ((*IRON, "--robustness", "weather"), "invalid choice"),
        (("evaluate", "--task", "FindCave", "--policy", "random", "--until", "log"), "no reward"),
    ],
)
def test_a_mistake_is_one_line_and_starts_no_run(command, arguments, cause):
    with pytest.raises(CommandError, match=cause) as refusal:
        command(*arguments, "--seeds", "1")
    assert "\n" not in str(refusal.value) and not Run.objects.exists()


@pytest.mark.slow
def test_in_the_real_game_crashes_stand_apart_and_what_cannot_vary_is_said(
    command, console, minerl, register
):
    register("return {'forward': 1}")
    minerl.plan("java_dies", "java_dies", "java_dies")
    asked = ("--task", "ObtainDiamondShovel", "--world", "minerl", "--policy", "mine")
    result = command("evaluate", *asked, "--seeds", "1-2", "--episode-steps", 12, "--robustness")
    [details] = result["details"]
    assert (result["episodes"], result["crashed"]) == (1, 1)
    assert [play["ending"] for play in details["plays"]] == ["crashed", "time_limit"]
    played = {row["name"]: row["episodes"] for row in details["robustness"] if not row["skipped"]}
    assert played == {"light pixel noise": 2, "heavy pixel noise": 2, "sticky actions": 2}
    page = report(console, result)
    assert page.count("cannot be changed from here") == 6 and "Seed 1: crashed" in page
