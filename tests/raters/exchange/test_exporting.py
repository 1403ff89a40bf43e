import csv
import json

import pandas as pd
import pytest
from django.core.management import CommandError

from raters.exchange import columns
from raters.models import Judgment, Rater
from raters.quality import set_excluded
from tests.fixtures.judgment_files import panel_rows

READERS = {
    "jsonl": lambda path: pd.read_json(path, lines=True),
    "csv": pd.read_csv,
    "parquet": pd.read_parquet,
}
RUBRIC = {"left": {"entered_cave": True}, "right": {}, "better": {"sooner": "right"}}


@pytest.fixture
def export(command, tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "CHUNK", 50)

    def run(format, *options, name="out"):
        path = tmp_path / name
        result = command("export_preferences", "--format", format, "--out", path, *options)
        assert result["path"] == str(path)
        return path

    return run


@pytest.mark.parametrize("format", READERS)
def test_pandas_reads_each_table_with_the_label_on_the_right_side(imported, export, format):
    rows = panel_rows(task="FindCave", created_at="2026-05-06 07:08:09", seconds=2)
    imported(rows)
    table = READERS[format](export(format))
    for column in ("left", "right", "winner", "seed", "task", "seconds"):
        assert list(table[column]) == [row[column] for row in rows]
    assert list(table.label) == [{"left": 1, "right": 0}.get(r["winner"], 0.5) for r in rows]
    assert set(pd.to_datetime(table.created_at)) == {pd.Timestamp("2026-05-06 07:08:09Z")}


@pytest.mark.parametrize(
    ("name", "read"),
    [("a.jsonl", READERS["jsonl"]), ("a.json", pd.read_json), ("a.csv", pd.read_csv)],
)
def test_arena_file_uses_the_arenas_words(imported, export, name, read):
    rows = panel_rows()
    imported(rows)
    table = read(export("arena", name=name))
    words = {"left": "model_a", "right": "model_b", "tie": "tie", "both_bad": "both_bad"}
    assert list(table.winner) == [words[row["winner"]] for row in rows]
    assert list(table.model_a) == [row["left"] for row in rows] and table.judge.nunique() == 6


def test_export_then_import_gives_the_same_leaderboard(each_database, imported, export, command):
    rows = panel_rows(task="FindCave", rubric=json.dumps(RUBRIC))
    rows[0] |= {"left": '=Zoë "1", b', "seed": "", "worker": ""}
    imported(rows, "--world", "voxel")
    original = command("leaderboard", "--study", "table")
    for format in (*READERS, "arena"):
        command("import_judgments", export(format, "--study", "table"), "--study", format)
        again = command("leaderboard", "--study", format)
        assert again["standings"] == [pytest.approx(row) for row in original["standings"]]
        assert again["world"] == "voxel"
        assert again["rubrics"] == ([] if format == "arena" else original["rubrics"])


def test_rubric_is_in_the_sides_that_the_rater_saw(imported, export):
    imported(panel_rows(6, task="FindCave", rubric=json.dumps(RUBRIC)))
    lines = export("jsonl").read_text().splitlines()
    assert [json.loads(line)["rubric"] for line in lines] == [RUBRIC] * 6


@pytest.mark.parametrize("format", ["jsonl", "csv", "arena"])
def test_raters_leave_as_pseudonyms_and_their_words_only_on_request(imported, export, format):
    imported(panel_rows(6, reason="I am Jo Bloggs"))
    text = export(format).read_text()
    assert "example.org" not in text and "Bloggs" not in text
    assert Rater.objects.get().pseudonym in text
    assert "Bloggs" in export(format, "--reasons").read_text()


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "'=1", '=A1&"x",\n2'])
def test_text_stays_text_in_a_spreadsheet_and_comes_back_unchanged(imported, export, command, text):
    imported(["a,b,left"])
    Judgment.objects.update(reason=text)
    path = export("csv", "--reasons")
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["reason"] == f"'{text}"
    command("import_judgments", path, "--study", "again")
    assert Judgment.objects.get(study__name="again").reason == text


def test_filters_by_study_task_date_and_rater(imported, export):
    def count(*options):
        return len(export("jsonl", *options).read_text().splitlines())

    imported(panel_rows(task="FindCave", created_at="2026-01-10 23:59"), study="one")
    late = panel_rows(40, task="MakeWaterfall", created_at="2026-01-11 00:00")
    imported([row | {"worker": "lazy", "winner": "left"} for row in late], study="two")
    imported(["gold,silver,unsure"], study="two")
    assert (count(), count("--unsure")) == (160, 161)
    assert count("--study", "two") == count("--task", "MakeWaterfall") == 40
    assert (count("--until", "2026-01-10"), count("--since", "2026-01-11")) == (120, 40)
    assert count("--min-reliability", 0.5) == 120
    set_excluded(Rater.objects.get(label="lazy"), True)
    assert count() == 120


def test_simulated_judgments_are_labelled_and_never_mixed_in(imported, export):
    imported(panel_rows(5, simulated=True), study="mock")
    assert list(pd.read_csv(export("csv")).simulated) == [True] * 5
    imported(panel_rows(3))
    assert list(pd.read_csv(export("csv")).simulated) == [False] * 3
    assert list(pd.read_csv(export("csv", "--simulated")).simulated) == [True] * 5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["xml"], "no format 'xml'"),
        (["csv", "--since", "1/2/2026"], "as a date"),
        (["csv", "--until", "2001-01-01"], "No judgment passes the filters"),
        (["csv", "--task", "Treechop"], "no judgments to export"),
        (["csv", "--min-reliability", "2"], "from 0 to 1"),
        (["arena", "--unsure"], "for a tie"),
        (["dataset"], "agreed to their release"),
    ],
)
def test_mistake_gets_one_line_and_spoils_no_earlier_file(imported, export, options, cause):
    imported(["a,b,left"])
    path = export("jsonl")
    earlier = path.read_bytes()
    with pytest.raises(CommandError, match=cause):
        export(*options)
    assert path.read_bytes() == earlier


def test_unwritable_path_is_named(imported, export):
    imported(["a,b,left"])
    with pytest.raises(CommandError, match=r"Cannot write .*rows.csv/out"):
        export("csv", name="rows.csv/out")
