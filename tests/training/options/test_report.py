import pytest
from django.core.management import CommandError

from jobs.attempts import execute
from jobs.models import Run
from trajectories.models import Trace
from trajectories.rollouts import play_batch

DISCOVER = ("discover_options", "--task", "MakeWaterfall", "--policy", "teacher")


def test_the_command_holds_out_a_fifth_of_the_seeds_to_check_against(command, console):
    play_batch("MakeWaterfall", ["teacher"], range(1, 11))
    play_batch("MakeWaterfall", ["teacher"], [5])
    result = command(*DISCOVER)
    assert (result["episodes"], result["held_out"]) == (11, 3)
    assert sum(option["share"] for option in result["options"]) == pytest.approx(1)
    assert result["agreement"]["adjusted_mutual_information"] > 0.25
    assert result["agreement"]["boundary_f1"] > result["fixed_cuts"]["boundary_f1"]
    page = console.get(result["links"][0]["url"]).text
    assert all(option["name"] in page for option in result["options"])
    assert f"{result['agreement']['boundary_f1']:.2f}" in page


def test_the_page_and_the_api_find_the_same_in_play_that_names_no_options(console, api):
    play_batch("MakeWaterfall", ["teacher"], [1])
    Trace.objects.update(options=[])
    order = {"task": "MakeWaterfall", "policy": "teacher"}
    assert console.post("/training/options/", order).status_code == 302
    assert api.post("/api/training/discover-options/", order, format="json").status_code == 202
    for run in Run.objects.all():
        execute(run.pk)
    by_page, by_api = (run.result for run in Run.objects.all())
    assert by_page["options"] == by_api["options"] != [] and by_page["agreement"] is None


def test_a_policy_without_episodes_is_refused_before_a_run_starts(command):
    with pytest.raises(CommandError, match="No episode of MakeWaterfall by teacher has actions"):
        command(*DISCOVER)
    assert not Run.objects.exists()
