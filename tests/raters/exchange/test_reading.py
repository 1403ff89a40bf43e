"""A table gives the same judgments however it was saved, or a message that names the cause."""

import io
import json
import unicodedata
from datetime import UTC, datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raters.exchange import entries, records
from raters.exchange.entries import read_entries
from worlds.errors import UserError

CLEAN = (
    "left,right,winner,worker,seed\n"
    "Zoë,Müller net,left,w1,14169\n"
    "Müller net,José,tie,w2,\n"
    "José,Zoë,right,w1,7\n"
)
EXPECTED = [
    ("Zoë", "Müller net", "left", "w1", 14169),
    ("Müller net", "José", "tie", "w2", None),
    ("José", "Zoë", "right", "w1", 7),
]
FRAME = pd.read_csv(io.StringIO(CLEAN))
ARENA = {"left": "model_a", "right": "model_b"}
SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "capitals": CLEAN.replace("left", "LEFT").replace("tie", "Tie").replace("winner", "Winner"),
    "stray spaces": CLEAN.replace(",", " , ").replace("r n", "r\N{NO-BREAK SPACE}n"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "title": f"Votes, spring; final\n\n{CLEAN}",
    "header again": CLEAN + CLEAN.splitlines()[0],
    "grouped digits": CLEAN.replace("14169", '"14,169"'),
    "digits grouped by points": CLEAN.replace(",", ";").replace("14169", "14.169"),
    "winner by name": CLEAN.replace("net,left", "net,zoë").replace("Zoë,right", "Zoë,Zoë"),
    "pandas CSV": FRAME.to_csv(),
    "JSON": FRAME.to_json(orient="records", indent=1),
    "JSON by column": FRAME.to_json(),
    "JSON under a key": json.dumps({"rows": FRAME.to_dict("records")}, indent=1),
    "JSON Lines": FRAME.to_json(orient="records", lines=True),
    "Parquet": FRAME.to_parquet(),
    "arena": FRAME.replace(ARENA).rename(columns=ARENA | {"worker": "judge"}).to_csv(),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("reading") / "table"

    def run(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_entries(path)

    return run


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_judgments(read, way):
    reading = read(SAVED[way])
    assert [(e.left, e.right, e.winner, e.worker, e.seed) for e in reading.entries] == EXPECTED
    assert reading.skipped == []


def test_fastchats_words_are_understood(read):
    [entry] = read('{"model_a": "x", "model_b": "y", "winner": "tie (bothbad)"}').entries
    assert entry.winner == "both_bad"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,b,maybe", "The winner 'maybe' is unknown"),
        ("a,b,", "The winner '' is unknown"),
        ("a,b,0", "The winner '0' is unknown"),
        ("model_b,model_a,model_a", "could be either side"),
        ("a,,left", "does not name both sides"),
        ("a,b,left,w1,1,2", "It has 6 cells and the header has 5"),
        (f"{'a' * 101},b,left", "1 to 100 printable characters"),
    ],
)
def test_bad_row_is_named_by_its_line_and_never_taken_for_a_tie(read, row, cause):
    reading = read(f"A title\n{CLEAN}{row}\n")
    [(line, reason)] = reading.skipped
    assert len(reading.entries) == 3 and line == 6
    assert reason.startswith("Line 6: ") and cause in reason


def test_broken_first_line_of_json_lines_costs_only_that_line(read):
    reading = read('{"left": "a", "right\n' + SAVED["JSON Lines"])
    assert len(reading.entries) == 3 and reading.skipped[0][0] == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "The file is empty"),
        ("left,right,winner\n", "holds no judgments"),
        ("a,b,result\nx,y,left\n", "needs the columns left, right and winner"),
        ("left,right,winner,Winner\nx,y,left,right\n", "Two columns are called 'winner'"),
        ("left,right,winner\n" + "x,y,1\nx,y,2\nx,y,tie\n" * 3, "6 of 9 rows cannot be read"),
        ('left,right,winner\n"x,y,left\nx,y,left\n', "Cannot read line 2"),
        ('[{"left": "x",\n "right"}]', "broken at line 2"),
        ("[" * 100_000, "nests too deep"),
        (b"PK\3\4workbook", "Save the table as CSV"),
        (SAVED["Parquet"][:200], "Parquet file is damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


@pytest.mark.parametrize("way", ["clean", "Parquet"])
@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_BYTES"])
def test_file_past_a_limit_is_refused(read, monkeypatch, way, limit):
    monkeypatch.setattr(records, limit, 2)
    monkeypatch.setattr(entries, limit, 2, raising=False)
    with pytest.raises(UserError, match="MB at most"):
        read(SAVED[way])


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("2026-03-04T01:00:00+01:00", 4),
        ("2026/03/04", 4),
        ("4 March 2026", 4),
        ("14.03.2026", 14),
        ("1772582400", 4),
        ("04/03/2026", None),
    ],
)
def test_time_is_read_unless_it_could_be_two(read, written, day):
    reading = read(f"left,right,winner,created_at\na,b,left,{written}")
    assert reading.entries[0].time == (day and datetime(2026, 3, day, tzinfo=UTC))
    assert reading.undated == (day is None)


@settings(max_examples=150)
@given(st.sampled_from(list(SAVED)), st.integers(0, 400), st.binary(max_size=4), st.booleans())
def test_damaged_file_is_read_or_refused_but_never_crashes(read, way, place, noise, cut):
    content = SAVED[way].encode() if isinstance(SAVED[way], str) else SAVED[way]
    try:
        reading = read(content[:place] + noise + (b"" if cut else content[place + 1 :]))
    except UserError as error:
        assert "\n" not in str(error)
    else:
        assert {entry.winner for entry in reading.entries} <= {"left", "right", "tie"}
