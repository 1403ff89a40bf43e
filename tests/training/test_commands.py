import pytest
from django.core.management import CommandError

from jobs.models import Run
from training.evaluation import Outcome, compare, tally

EVALUATE = ("evaluate", "--task", "FindCave")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("pretrain", "--episodes", 1), "Clone from 5"),
        (("pretrain", "--epochs", "nan"), "epochs"),
        (("pretrain", "--task", "Fly"), "no task 'Fly'"),
        ((*EVALUATE, "--policy", "starter", "--seeds", "9-1"), "backwards"),
        ((*EVALUATE, "--policy", "starter", "--seeds", "1000000001"), "Evaluate on lower"),
        ((*EVALUATE, "--policy", "starter", "--seeds", "1", "--world", "minerl"), "made for voxel"),
    ],
)
def test_a_mistake_is_one_line_and_starts_no_run(command, arguments, cause):
    with pytest.raises(CommandError, match=cause) as refusal:
        command(*arguments)
    assert "\n" not in str(refusal.value) and not Run.objects.exists()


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
