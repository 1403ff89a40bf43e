"""What a backup's folder holds, and whether it still does."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

import msgspec

from jobs.attempts import Watcher
from worlds.errors import UserError

MANIFEST = "manifest.json"
SECRET = "secret-key"
TABLES = "tables"
FILES = "files"
NAME_FORMAT = "%Y-%m-%dT%H%M%S.%fZ"
COPIES_AT_ONCE = 4

Result = TypeVar("Result")


class Entry(msgspec.Struct, frozen=True):
    size: int
    sha256: str
    modified: float = 0.0  # of a stored file's original


class Manifest(msgspec.Struct, frozen=True, tag="basalt-arena-backup/1", tag_field="format"):
    created_at: datetime
    migrations: list[tuple[str, str]]
    rows: dict[str, int]  # by table
    entries: dict[str, Entry]  # every other file, by its path in the folder

    @property
    def stored_names(self) -> list[str]:
        return [path.partition("/")[2] for path in self.entries if path.startswith(f"{FILES}/")]


class Meter:
    """Adds up the parts of one step for a progress bar."""

    def __init__(self, watcher: Watcher | None, note: str, total: int) -> None:
        self.watcher, self.note, self.total, self.done = watcher, note, max(total, 1), 0

    def advance(self, amount: int) -> None:
        self.done += amount
        if self.watcher:
            self.watcher(self.done / self.total, self.note)


@contextmanager
def in_threads(work: Callable[..., Result], files: Iterable[Any]) -> Iterator[Iterator[Result]]:
    """The results in order. A bucket answers slowly, but it answers many at once."""
    pool = ThreadPoolExecutor(COPIES_AT_ONCE)
    try:
        yield pool.map(work, files)
    finally:
        pool.shutdown(cancel_futures=True)


def table_path(table: str) -> str:
    return f"{TABLES}/{table}.parquet"


def entry_of(path: Path, modified: float = 0.0) -> Entry:
    with path.open("rb") as file:
        return Entry(path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest(), modified)


def latest_backup(folder: Path) -> Path | None:
    return max((path.parent for path in folder.glob(f"[0-9]*Z/{MANIFEST}")), default=None)


def find_backup(path: Path) -> Path:
    """The backup at this path, or the latest of those in it."""
    found = path if (path / MANIFEST).is_file() else latest_backup(path)
    if found is None:
        raise UserError(f"There is no backup in {path}. Name a folder that backup wrote to.")
    return found


def read_manifest(backup: Path) -> Manifest:
    try:
        manifest = msgspec.json.decode((backup / MANIFEST).read_bytes(), type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{backup / MANIFEST} is damaged, or no backup's: {error}.") from error
    for path in map(PurePosixPath, manifest.entries):
        if path.is_absolute() or ".." in path.parts:
            raise UserError(f"{backup / MANIFEST} names a file outside the backup: {path}")
    return manifest


def verify(backup: Path, manifest: Manifest, watcher: Watcher | None = None) -> None:
    """Read every file, and refuse the backup unless each is as it was written."""
    meter = Meter(watcher, "Checking", sum(entry.size for entry in manifest.entries.values()))
    damaged = []
    for path, entry in manifest.entries.items():
        if not (backup / path).is_file() or entry_of(backup / path, entry.modified) != entry:
            damaged.append(path)
        meter.advance(entry.size)
    if damaged:
        others = f", and so are {len(damaged) - 1:,} more files" if damaged[1:] else ""
        raise UserError(f"{damaged[0]} is missing or damaged in {backup}{others}.")
