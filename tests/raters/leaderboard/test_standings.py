import json

import pytest
from django.core.management import CommandError, call_command

from raters import standings
from raters.models import Judgment, Rater, counted_judgments
from raters.quality import set_excluded
from tests.fixtures.judgment_files import panel_rows
from trajectories.models import Policy


def order(board):
    return [standing["policy"] for standing in board["standings"]]


def test_policies_come_best_first_with_intervals(imported, command, capsys):
    imported(panel_rows())
    board = command("leaderboard")
    assert order(board) == ["gold", "silver", "bronze"]
    assert all(row["low"] < row["score"] < row["high"] for row in board["standings"])
    assert (board["judgments"], board["raters"]) == (120, 6)
    assert board["standings"][0]["trueskill"] > 25 > board["standings"][2]["trueskill"]
    call_command("leaderboard")
    assert capsys.readouterr().out.splitlines()[2].split()[:2] == ["1", "gold"]


def test_no_judgments_give_an_empty_board(command):
    assert command("leaderboard")["standings"] == []


def test_matchups_count_wins_and_both_kinds_of_tie_but_not_cant_tell(imported, command):
    imported(["x,y,left", "y,x,right", "y,x,left", "x,y,tie", "x,y,both_bad", "x,y,unsure"])
    [met] = command("leaderboard")["matchups"]
    assert [met[key] for key in ("policy", "wins", "ties", "losses")] == ["x", 2, 2, 1]


def test_a_board_is_never_one_remembered_from_other_judgments(imported, command):
    # In this order, both tasks' ids add up alike, and so do both raters'.
    halves = [("Treechop", "ann", "left"), ("FindCave", "bob", "right")]
    imported(
        [
            {"left": "x", "right": "y", "winner": winner, "task": task, "worker": worker, "seed": n}
            for n, (task, worker, winner) in enumerate(halves + halves[::-1])
        ]
    )
    assert order(command("leaderboard", "--task", "Treechop")) == ["x", "y"]
    assert order(command("leaderboard", "--task", "FindCave")) == ["y", "x"]
    for label, ranked in (("ann", ["y", "x"]), ("bob", ["x", "y"])):
        set_excluded(rater := Rater.objects.get(label=label), True)
        assert order(command("leaderboard")) == ranked
        set_excluded(rater, False)
    assert "x" in order(command("leaderboard"))
    Policy.objects.filter(name="x").update(name="mended")
    assert "mended" in order(command("leaderboard"))


def test_llmfao_imports_whole_and_ranks_in_the_reference_order(command, shared_data):
    folder = shared_data / "judgments"
    result = command("import_judgments", folder / "llmfao.csv", "--study", "llmfao")
    assert (result["judgments"], result["skipped"]) == (8_931, [])
    board = command("leaderboard", "--study", "llmfao", "--plain")
    lines = (folder / "llmfao-reference-scores.csv").read_text().splitlines()
    reference = [line.split(",")[1:] for line in lines if line.startswith("bradley_terry,")]
    assert order(board) == [name for name, _ in sorted(reference, key=lambda r: -float(r[1]))]
    assert (board["raters"], sum(met["ties"] for met in board["matchups"])) == (124, 3_471)


def test_worlds_are_never_ranked_together(imported, command):
    imported(["a,b,left"], "--world", "minerl", study="real")
    imported(["a,c,left"], "--world", "voxel", study="blocks")
    assert order(command("leaderboard")) == ["a", "c"]
    assert order(command("leaderboard", "--world", "minerl")) == ["a", "b"]
    with pytest.raises(CommandError, match="is in the minerl world"):
        command("leaderboard", "--study", "real", "--world", "voxel")


def test_simulated_raters_are_ranked_apart_and_labelled(imported, command):
    imported([{"left": "a", "right": "b", "winner": "right", "simulated": True}], study="mock")
    assert command("leaderboard")["simulated"]
    imported(["a,b,left"], study="people")
    people, mock = command("leaderboard"), command("leaderboard", "--simulated")
    assert (order(people), people["simulated"], people["judgments"]) == (["a", "b"], False, 1)
    assert (order(mock), mock["simulated"], mock["judgments"]) == (["b", "a"], True, 1)


def test_exclusions_and_revisions_reach_the_board_at_once(imported, command):
    rows = [
        {"left": "a", "right": "b", "winner": winner, "worker": worker, "seed": seed}
        for seed, (winner, worker) in enumerate([("left", "u"), ("left", "u"), ("right", "v")])
    ]
    imported(rows)
    before = command("leaderboard", "--plain")
    assert order(before) == ["a", "b"]
    set_excluded(Rater.objects.get(label="u"), True)
    assert order(command("leaderboard", "--plain")) == ["b", "a"]
    set_excluded(Rater.objects.get(label="u"), False)
    assert command("leaderboard", "--plain") == before
    imported([rows[0] | {"winner": "right"}])
    assert order(command("leaderboard", "--plain")) == ["b", "a"]


def test_several_tasks_give_basalts_overall_score(imported, command):
    imported(panel_rows(task="FindCave") + panel_rows(task="MakeWaterfall"))
    imported([{"left": "guest", "right": "gold", "winner": "right", "task": "FindCave"}])
    overall = {row["policy"]: row["overall"] for row in command("leaderboard")["standings"]}
    assert overall["gold"] > overall["silver"] > overall["bronze"] and overall["guest"] is None
    assert command("leaderboard", "--task", "MakeWaterfall")["judgments"] == 120


def test_one_sided_rater_is_seen_on_the_side_that_was_shown(imported):
    lazy = [row | {"worker": "lazy", "winner": "left"} for row in panel_rows(40)]
    imported(panel_rows() + lazy)
    assert {True, False} == set(Judgment.objects.values_list("swapped", flat=True))
    pk = Rater.objects.get(label="lazy").pk
    assert standings.rater_traits(counted_judgments())[pk].side_bias > 2
    weights = standings.rater_weights(counted_judgments())
    assert 0 <= weights.pop(pk) < 0.1 < 0.7 < min(weights.values()) <= max(weights.values()) <= 1


def test_rubric_answers_follow_the_policy_and_silence_is_not_no(imported, command):
    yes, no = {"entered_cave": True}, {"entered_cave": False}
    shown = [
        ("a", "b", {"left": yes, "right": no, "better": {"sooner": "left", "stopping": "na"}}),
        ("b", "a", {"right": no, "better": {"sooner": "tie"}}),
    ]
    rows = [{"left": a, "right": b, "winner": "tie", "rubric": json.dumps(r)} for a, b, r in shown]
    imported(rows, "--task", "FindCave")
    [table] = command("leaderboard")["rubrics"]
    shares = {
        q["key"]: [(s["share"], s["answers"]) for s in q["shares"]] for q in table["questions"]
    }
    assert shares == {"entered_cave": [(0.5, 2), (0, 1)], "sooner": [(0.75, 2), (0.25, 2)]}
