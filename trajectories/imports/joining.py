"""Which of a recorder's files are one episode, and whether any of it is missing.

The recorder starts a new file every five minutes, and one session id can cover many episodes.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from worlds.playthrough import Ending
from worlds.tasks import STEPS_PER_SECOND

FILE_SECONDS = 300
# In the published index, back-to-back files start 295 to 305 seconds apart.
CLOCK_SLACK = 10
# Pauses stretch a file, but a gap this long has room for a whole missing one.
ROOM_FOR_A_FILE = 2 * FILE_SECONDS - CLOCK_SLACK

_File = TypeVar("_File")


@dataclass(frozen=True)
class Piece(Generic[_File]):
    file: _File
    started: datetime
    first_tick: int
    steps: int
    escaped: bool  # the player ended the episode


@dataclass(frozen=True)
class Joined(Generic[_File]):
    files: list[_File]
    ending: Ending | None
    incomplete: bool


def ending_of(steps: int, escaped: bool, max_steps: int | None) -> Ending | None:
    """None where the play merely stops: a file's end is not a decision to finish."""
    if escaped:
        return Ending.FINISHED
    if max_steps and abs(steps - max_steps) <= STEPS_PER_SECOND:
        return Ending.TIME_LIMIT
    return None


def join_pieces(
    pieces: Iterable[Piece[_File]], absent: Collection[datetime], max_steps: int | None
) -> Iterator[Joined[_File]]:
    """Episodes from one session's files in time order. `absent` are the starts of lost files."""
    chain: list[Piece[_File]] = []
    headless = False

    def ending() -> Ending | None:
        return ending_of(sum(piece.steps for piece in chain), chain[-1].escaped, max_steps)

    def joined() -> Joined[_File]:
        return Joined([piece.file for piece in chain], ending(), headless or ending() is None)

    for piece in pieces:
        lost = [start for start in absent if start < piece.started]
        cut_off = False
        if chain:
            last = chain[-1]
            if not any(start > last.started for start in lost) and _follows(piece, last, ending()):
                chain.append(piece)
                continue
            yield joined()
            cut_off = not ending() and _gap(last.started, piece) < ROOM_FOR_A_FILE + FILE_SECONDS
        follows_lost = any(_gap(start, piece) < ROOM_FOR_A_FILE for start in lost)
        chain, headless = [piece], piece.first_tick > 1 or cut_off or follows_lost
    if chain:
        yield joined()


def _follows(piece: Piece[_File], last: Piece[_File], ending: Ending | None) -> bool:
    if last.escaped:
        return False
    if piece.first_tick > 1:
        return abs(piece.first_tick - last.first_tick - last.steps) <= STEPS_PER_SECOND
    gap, played = _gap(last.started, piece), last.steps / STEPS_PER_SECOND
    if abs(gap - played) <= CLOCK_SLACK:
        return True
    full = played >= FILE_SECONDS - CLOCK_SLACK
    latest = ROOM_FOR_A_FILE if full else FILE_SECONDS + CLOCK_SLACK
    return ending is None and FILE_SECONDS - CLOCK_SLACK <= gap < latest


def _gap(start: datetime, piece: Piece[_File]) -> float:
    return (piece.started - start).total_seconds()
