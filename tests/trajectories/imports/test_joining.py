from datetime import datetime, timedelta

import pytest

from trajectories.imports.discovery import find_videos, recorder_stamp
from trajectories.imports.joining import Piece, join_pieces

NOON = datetime(2022, 7, 26, 12)


def piece(name, second, steps=6000, escaped=False, tick=0):
    return Piece(name, NOON + timedelta(seconds=second), tick, steps, escaped)


def end(name, second, **options):
    return piece(name, second, steps=500, escaped=True, **options)


# Each episode is its files, then `.` for finished, `!` for out of time and `?` for incomplete.
SESSIONS = {
    "back to back": ([piece("a", 0), piece("b", 298), end("c", 599)], [], "abc."),
    "stretched by a pause": ([piece("a", 0), end("b", 480)], [], "ab."),
    "the end is missing": ([piece("a", 0), piece("b", 300)], [], "ab?"),
    "the middle is missing": ([piece("a", 0), end("c", 600)], [], "a? c.?"),
    "the index lists a lost beginning": ([end("b", 300)], [0], "b.?"),
    "its ticks show a lost beginning": ([end("b", 0, tick=6000)], [], "b.?"),
    "its ticks bridge a long pause": ([piece("a", 0), end("b", 700, tick=6000)], [], "ab."),
    "one id, the next day": ([piece("a", 0), end("b", 86_400)], [], "a? b."),
    "one id, straight after finishing": ([end("a", 0), end("b", 30)], [], "a. b."),
    "out of time, then another": (
        [piece("a", 0), piece("b", 300), piece("c", 600, 2400), end("d", 900)],
        [],
        "abc! d.",
    ),
}


@pytest.mark.parametrize("case", SESSIONS)
def test_files_join_into_the_episodes_that_were_played(case):
    pieces, absent, expected = SESSIONS[case]
    lost = [NOON + timedelta(seconds=second) for second in absent]
    marks = {"finished": ".", "time_limit": "!", None: ""}
    episodes = [
        "".join(joined.files) + marks[joined.ending] + "?" * joined.incomplete
        for joined in join_pieces(pieces, lost, max_steps=14_400)
    ]
    assert " ".join(episodes) == expected


def test_every_entry_of_the_real_index_is_read_and_none_is_fetched(shared_data):
    entries = list(find_videos([str(shared_data / "recordings/build-house-Jul-28.json")]))
    assert len(entries) == 1399
    assert {entry.reason for entry in entries} == {"is listed but not downloaded"}
    assert len({recorder_stamp(entry.path)[0] for entry in entries}) == 675
