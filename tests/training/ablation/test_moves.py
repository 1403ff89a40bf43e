import pytest
from django.core.management import CommandError

from benchmarks.made_up_ablation import ablation_of
from jobs.attempts import fail
from jobs.models import Job, Run
from training.ablation.models import Ablation
from training.ablation.moves import advance
from training.ablation.plan import Plan
from training.ablation.starting import checked_plan, start_ablation, stop_ablation

pytestmark = pytest.mark.django_db


def started(**asked):
    return start_ablation(checked_plan(Plan(**{"tasks": ["Treechop"]} | asked)))


def queued():
    return list(Run.objects.filter(state="queued").order_by("pk").values_list("kind", flat=True))


def test_a_run_is_queued_only_once_its_needs_are_met():
    ablation = started(seeds="0-1")
    assert advance(ablation.pk).running and queued() == ["demonstrate"]
    Run.objects.update(state="done")
    advance(ablation.pk)
    assert queued() == ["pretrain"] * 6
    assert len({(run.seed, run.settings["levels"]) for run in Run.objects.all()[1:]}) == 6


def test_a_failure_waits_for_the_other_runs_and_only_it_is_done_again():
    ablation = started(tasks=["Treechop", "ObtainIronIngot"])
    first, second = Run.objects.order_by("pk")
    fail(Job.objects.filter(pk=first.pk), "No memory.")
    assert advance(ablation.pk).running
    Job.objects.filter(pk=second.pk).update(state="cancelled")
    assert advance(ablation.pk).error == f"{first} failed: No memory."
    again = started(tasks=["Treechop", "ObtainIronIngot"])
    assert (again.pk, again.state, again.error) == (ablation.pk, "running", "")
    assert queued() == ["demonstrate"] * Run.objects.count() == ["demonstrate"] * 2


def test_stopping_spares_the_runs_that_another_ablation_needs():
    wide, narrow = started(tasks=["Treechop", "ObtainIronIngot"]), started()
    assert stop_ablation(wide).state == "stopped"
    assert [run.settings["tasks"] for run in Run.objects.filter(state="queued")] == [["Treechop"]]
    assert advance(narrow.pk).running


def test_it_says_what_is_kept_and_how_long_the_rest_will_take(command):
    ask = ("ablate", "--task", "Treechop", "--dry-run")
    whole = command(*ask)
    ablation_of(Plan(["Treechop"], seeds="0-1"), lambda _: 0.5)
    rest = command(*ask)
    assert (whole["kept"], rest["runs"] - rest["kept"]) == (0, (whole["runs"] - 1) / 3)
    assert rest["expected_core_seconds"] == pytest.approx(whole["expected_core_seconds"] / 3, 0.02)
    assert "done and kept" in rest["summary"] and not queued()
    assert command(*ask, "--afresh")["kept"] == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--task", "FindCave"), "pays no reward"),
        (("--variant", "no-hands"), "no variant 'no-hands'"),
        (("--seeds", "1-21"), "at most 20 seeds"),
        (("--steps", 8_000_001), "1 to 8,000,000 steps"),
        (("--unseen", 1_000_000_000), "Evaluate on lower ones"),
        (("--episodes", 1), "Clone from 5"),
        (("--videos", "nobody"), "no policy"),
        (("--videos", "teacher"), "bare videos"),
        (("--videos", "random"), "needs 5 episodes"),
    ],
)
def test_what_would_fail_after_hours_is_refused_at_once(command, flags, message):
    with pytest.raises(CommandError, match=message):
        command("ablate", *flags)
    assert not Ablation.objects.exists()


def test_the_command_the_console_and_the_api_start_the_same_ablation(command, console, api):
    asked = {"variants": ["flat-ppo"], "seeds": "0-2", "steps": 900, "unseen": Plan.unseen}
    asked |= {"episodes": Plan.episodes, "epochs": Plan.epochs, "preset": "cpu"}
    page = console.post("/ablations/new/", asked | {"tasks": "treechop", "forecast": ""})
    assert "should take" in page.text and not Ablation.objects.exists()
    page = console.post("/ablations/new/", asked | {"tasks": "treechop"}, follow=True)
    assert "No seed has finished yet." in page.text
    answer = api.post("/api/ablations/", asked | {"tasks": ["Treechop"]}, format="json").json()
    flags = ("--task", "Treechop", "--variant", "flat-ppo", "--steps", 900, "--queue")
    assert command("ablate", *flags)["ablation"] == answer["id"] == Ablation.objects.get().pk
