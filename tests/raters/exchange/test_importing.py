import json

import pytest
from django.core.management import CommandError

from raters.models import Judgment, Rater, Study, counted_judgments
from raters.studies import create_study
from rewardmodel.evidence import pools
from tests.fixtures.judgment_files import panel_rows
from trajectories.catalogue import find_task, policy_named
from trajectories.models import Episode, Policy


def test_importing_again_adds_only_what_is_new(each_database, imported):
    rows = panel_rows(60)
    assert imported(rows[:40])["judgments"] == 40
    again = imported(rows[::-1])
    assert (again["judgments"], again["known"]) == (20, 40)
    assert imported(rows)["judgments"] == 0
    assert (Judgment.objects.count(), Rater.objects.count()) == (60, 6)


def test_rows_that_are_alike_are_each_a_judgment(imported):
    assert imported(["a,b,left"] * 3)["judgments"] == 3
    assert imported(["a,b,left"] * 3)["judgments"] == 0
    assert imported(["a,b,left"] * 5)["judgments"] == 2


def test_second_anonymous_table_is_neither_dropped_nor_doubled_by_guessing(imported):
    imported(["a,b,left", "a,b,tie"])
    second = ["a,b,left", "a,b,right"]
    with pytest.raises(CommandError, match="--as-new"):
        imported(second)
    assert imported(second, "--as-new")["judgments"] == 2
    assert imported(second, "--as-new")["judgments"] == imported(second)["judgments"] == 0


def test_corrected_winner_is_a_revision_and_no_second_vote(imported):
    row = {"left": "a", "right": "b", "winner": "left", "worker": "w", "id": 1}
    imported([row])
    assert imported([row | {"winner": "right"}])["revised"] == 1
    judgment = Judgment.objects.get()
    assert (judgment.verdict, judgment.revision, judgment.earlier[0]["verdict"]) == ("b", 2, "a")


def test_names_in_another_letter_case_are_one_policy(imported, command):
    imported(["Alpha,Beta,left", "ALPHA,Beta,left", "Alpha,beta,right"])
    imported(["alpha,Gamma,left"])
    names = {row["policy"] for row in command("leaderboard")["standings"]}
    assert names == {"Alpha", "Beta", "Gamma"}


def test_same_worker_number_in_two_studies_is_two_people(imported):
    for study in ("one", "two"):
        imported([{"left": "a", "right": "b", "winner": "left", "worker": 1}], study=study)
    assert Rater.objects.count() == 2


def test_one_bad_file_is_reported_while_the_rest_come_in(command, tmp_path):
    (tmp_path / "good.csv").write_text("left,right,winner\na,b,left\na,b,what\n")
    (tmp_path / "bad.csv").write_text("nothing of use")
    files = [tmp_path / name for name in ("bad.csv", "missing.csv", "good.csv")]
    result = command("import_judgments", *files, "--study", "s")
    assert result["judgments"] == 1
    assert [(each["path"], each["line"]) for each in result["skipped"]] == [
        (str(files[0]), None),
        (str(files[1]), None),
        (str(files[2]), 3),
    ]
    assert result["skipped"][1]["reason"] == "missing.csv: No such file or directory."


@pytest.mark.parametrize(
    ("column", "values", "cause"),
    [
        ("world", ["voxel", "minerl"], "mix worlds"),
        ("world", ["mars"], "no world 'mars'"),
        ("simulated", [True, False], "mix simulated"),
        ("task", range(101), "call it seed"),
        ("right", range(501), "502 policies"),
    ],
)
def test_refused_file_leaves_nothing_behind(imported, column, values, cause):
    policies = Policy.objects.count()
    with pytest.raises(CommandError, match=cause):
        imported([{"left": "a", "right": "b", "winner": "left", column: each} for each in values])
    assert not Study.objects.exists() and Policy.objects.count() == policies


def test_study_with_raters_of_its_own_takes_no_import(imported):
    create_study("table", "FindCave", ["teacher", "random"])
    with pytest.raises(CommandError, match="raters of its own"):
        imported(["a,b,left"])


def match(number, left, right, win_player, *, worker="A1", is_draw=False, seed="14169"):
    responses = {
        "direct_question": [{"question": "Cave?", "player_1": "true", "player_2": "false"}],
        "comparisons": [{"question": "?", "answer": a} for a in ["p2", "draw", "na", *[""] * 4]],
        "justificationText": "The left one found a cave.",
    }
    details = {"win_player": win_player, "start_time": 1_000, "end_time": 61_000}
    return {
        "hash": f"match-{number}",
        "created_at": f"2023-01-0{number}T12:00:00",
        "worker_id": worker,
        "task": "FindCave",
        "episodes": [{"agent_name": name, "seed": seed} for name in (left, right)],
        "result": {"is_draw": is_draw, "eval_metadata": details | {"responses": responses}},
    }


@pytest.fixture
def bedd(tmp_path):
    newest_first = [
        match(4, "Human1", "BC", "p2", worker="CHEAT"),
        match(3, "BC", "Human1", "p1", is_draw=True),
        match(2, "Human1", "BC", "p1", seed=14169),
        match(1, "BC", "Human1", "p1", seed="65101"),
    ]
    newest_first[-1]["result"]["eval_metadata"] = {"win_player": "p1", "start_time": "NA"}
    (tmp_path / "banned_workers.json").write_text('[{"workerId": "CHEAT"}, {"workerId": "X"}]')
    (tmp_path / "answers.json").write_text(json.dumps(newest_first))
    return tmp_path / "answers.json"


def test_bedd_gives_verdicts_rubric_and_bans(command, bedd):
    result = command("import_judgments", bedd, "--study", "bedd")
    assert (result["judgments"], result["banned"], result["skipped"]) == (4, 1, [])
    bare, won, drawn = counted_judgments().order_by("pk")
    assert (bare.policy_a.name, bare.verdict, bare.seconds, bare.rubric) == ("BC", "a", None, None)
    assert (won.verdict, won.swapped, won.seconds, won.created_at.day) == ("b", True, 60, 2)
    assert won.rubric == {
        "a": {"entered_cave": False},
        "b": {"entered_cave": True},
        "better": {"sooner": "a", "efficient": "tie", "new_ground": "na"},
    }
    assert drawn.verdict == "tie"


def test_bedd_joins_videos_imported_later_and_can_train_a_reward_model(command, bedd):
    assert command("import_judgments", bedd, "--study", "bedd")["joined"] == 0
    for name, steps in (("Human1", 100), ("BC", 200)):
        played = {"task": find_task("FindCave"), "policy": policy_named(name, "minerl")}
        Episode.objects.create(**played, world="minerl", seed=14169, steps=steps)
    again = command("import_judgments", bedd, "--study", "bedd")
    assert (again["judgments"], again["joined"]) == (0, 3)
    pair = Study.objects.get().pairs.get()
    assert (pair.episode_a.policy.name, pair.stop_a, pair.stop_b) == ("BC", 200, 100)
    assert [(pool.world, pool.count) for pool in pools(official_seeds=True)] == [("minerl", 2)]
