"""What a file's records say: checked, and spelled one way."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from dateutil.parser import parse

from raters.exchange.records import MAX_ROWS, TOO_MANY, read_records
from raters.serving.answers import MAX_REASON, MAX_SECONDS, RubricAnswers
from trajectories.catalogue import clean_name
from worlds.errors import UserError
from worlds.tasks import canonical_task_name

MAX_WORKER = 200  # characters
MAX_EXACT = 2**53  # the largest seed that every JSON reader keeps whole
# A file with more bad rows than both of these is in some other convention, and its few readable
# rows would give a wrong ranking.
TOLERATED_ROWS, TOLERATED_SHARE = 3, 0.2
WINNERS = {
    **dict.fromkeys(("left", "modela"), "left"),
    **dict.fromkeys(("right", "modelb"), "right"),
    **dict.fromkeys(("tie", "draw", "equal", "equallygood"), "tie"),
    **dict.fromkeys(("bothbad", "tiebothbad", "equallybad"), "both_bad"),
    **dict.fromkeys(("unsure", "canttell"), "unsure"),
}
_MISSING = {"", "na", "n/a", "#n/a", "nan", "none", "null"}
_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False, "": False}
_WHOLE = re.compile(r"(-?[0-9]{1,18}|[0-9]{1,3}(?:[,. '][0-9]{3}){1,5})(?:[.,]0{1,2})?")


class Entry(NamedTuple):
    left: str
    right: str
    winner: str  # a value of WINNERS
    worker: str
    task: str
    seed: int | None
    mark: str  # the row's own id or else its time, which tells it from rows that are alike
    time: datetime | None
    seconds: float | None
    rubric: RubricAnswers | None
    reason: str
    world: str
    simulated: bool
    whole_episodes: bool  # so that it is about the stored episodes of its policies and seed


@dataclass
class Reading:
    entries: list[Entry] = field(default_factory=list)
    skipped: list[tuple[int, str]] = field(default_factory=list)  # a position, and why
    undated: int = 0  # rows with a time that could not be read
    untimed: int = 0  # and with such a number of seconds


def read_entries(path: Path) -> Reading:
    """The file's judgments and its few bad rows. A file that is bad as a whole raises UserError."""
    unit, records = read_records(path)
    reading = Reading()
    for count, (position, record) in enumerate(records, 1):
        if count > MAX_ROWS:
            raise UserError(TOO_MANY)
        try:
            if isinstance(record, str):
                raise UserError(record)
            reading.entries.append(entry := _entry(record))
            reading.undated += entry.time is None and bool(_optional(record.get("time")))
            reading.untimed += entry.seconds is None and bool(_optional(record.get("seconds")))
        except UserError as error:
            reading.skipped.append((position, f"{unit.capitalize()} {position}: {error}"))
    good, bad = len(reading.entries), len(reading.skipped)
    if bad > max(TOLERATED_ROWS, TOLERATED_SHARE * (good + bad)) or (bad and not good):
        raise UserError(f"{bad:,} of {good + bad:,} rows cannot be read. {reading.skipped[0][1]}")
    if not good:
        raise UserError("The file holds no judgments.")
    if reading.entries[0].whole_episodes:
        reading.entries.reverse()  # BEDD lists the newest first
    return reading


def _entry(record: dict[str, Any]) -> Entry:
    get = record.get
    left, right = _policy(plain(get("left"))), _policy(plain(get("right")))
    worker, reason = _optional(get("worker")), str(get("reason") or "").strip()
    if len(worker) > MAX_WORKER or not worker.isprintable():
        raise UserError(f"A worker's name is at most {MAX_WORKER} printable characters.")
    if len(reason) > MAX_REASON:
        raise UserError(f"A reason is at most {MAX_REASON:,} characters.")
    if (simulated := _TRUTH.get(_optional(get("simulated")).casefold())) is None:
        raise UserError("The column simulated holds true or false.")
    # Opinions on one pair of seedless clips hang together as those on one seed do.
    pair = _optional(get("pair"))
    seed = _seed(_optional(get("seed")) or (pair and f"pair {pair}"))
    time = _time(_optional(get("time")))
    return Entry(
        left=left,
        right=right,
        winner=_winner(plain(get("winner")), left, right),
        worker=worker,
        task=_task(_optional(get("task"))),
        seed=seed,
        mark=_optional(get("id")) or (time.isoformat() if time else _optional(get("time"))),
        time=time,
        seconds=_seconds(_optional(get("seconds"))),
        rubric=_rubric(get("rubric") or None),
        reason=reason.replace("\0", "").encode(errors="replace").decode(),
        world=_optional(get("world")).casefold(),
        simulated=simulated,
        whole_episodes=bool(get("whole_episodes")),
    )


def plain(value: Any) -> str:
    """A cell's text, without the spaces and encodings of accents that the eye cannot tell apart."""
    if isinstance(value, str):
        return _tidy(value)
    if isinstance(value, dict | list):
        raise UserError("A list or an object stands where one value belongs.")
    if isinstance(value, bytes):
        return _tidy(value.decode(errors="replace"))
    # A column of whole numbers becomes floats in pandas as soon as one is missing.
    return "" if value is None or value != value else str(value).removesuffix(".0")


@lru_cache(maxsize=4096)
def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).strip("\ufeff\u200b").split())


def _optional(value: Any) -> str:
    text = "" if value is None else plain(value)
    return "" if len(text) < 5 and text.casefold() in _MISSING else text


@lru_cache(maxsize=4096)
def _policy(name: str) -> str:
    if not name:
        raise UserError("It does not name both sides.")
    return clean_name(name, "policy")


@lru_cache(maxsize=256)
def _task(name: str) -> str:
    return name and clean_name(canonical_task_name(name), "task")


@lru_cache(maxsize=2**14)
def _winner(cell: str, left: str, right: str) -> str:
    """By a word for the side, or by the winner's own name."""
    meanings = {WINNERS.get("".join(filter(str.isalnum, cell)).casefold())} - {None}
    meanings |= {
        side
        for side, name in (("left", left), ("right", right))
        if name.casefold() == cell.casefold()
    }
    if len(meanings) == 1:
        return str(meanings.pop())
    problem = "could be either side" if meanings else "is unknown"
    raise UserError(
        f"The winner {cell[:40]!r} {problem}. Write left, right, tie, both_bad or its name."
    )


@lru_cache(maxsize=4096)
def _seed(text: str) -> int | None:
    """A whole number as it is; any other label as a number that stands for it."""
    if not text:
        return None
    whole = _WHOLE.fullmatch(text)
    if whole and abs(seed := int(re.sub("[,. ']", "", whole[1]))) < MAX_EXACT:
        return seed
    digest = hashlib.blake2b(text.casefold().encode(errors="replace"), digest_size=8).digest()
    return MAX_EXACT // 2 + int.from_bytes(digest) % (MAX_EXACT // 2)


def _time(text: str) -> datetime | None:
    """In UTC unless it says otherwise. None if it is no time, or could be two, as 01/02/2024."""
    if not 8 <= len(text) <= 60 or not re.search(r"[0-9]{4}", text):
        return None
    try:
        if re.fullmatch(r"[0-9]{9,10}(\.[0-9]*)?", text):
            return datetime.fromtimestamp(float(text), UTC)
        if re.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:.+Z-]+)?$", text):
            time = datetime.fromisoformat(text)
        elif (time := parse(text)) != parse(text, dayfirst=not text[:4].isdecimal()):
            return None
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _seconds(text: str) -> float | None:
    try:
        seconds = float(text.replace(",", ".")) if text else -1
    except ValueError:
        return None
    return seconds if 0 <= seconds <= MAX_SECONDS else None


def _rubric(value: Any) -> RubricAnswers | None:
    """In our own export's layout. Another tool's column of that name means something else."""
    try:
        if isinstance(value, str):
            return msgspec.json.decode(value, type=RubricAnswers)
        return None if value is None else msgspec.convert(value, RubricAnswers)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
