"""Copying the database and the stored files into a folder, while everything goes on running."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.core.files.storage import default_storage
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from filelock import FileLock, Timeout

from arena.upkeep import archive
from arena.upkeep.archive import Entry, Manifest, Meter, entry_of
from arena.upkeep.references import names_in_file_fields
from arena.upkeep.schema import applied_migrations, one_moment, tables_after
from arena.upkeep.tables import Table, write_table
from jobs.attempts import Watcher
from jobs.leftovers import SNAPSHOTS
from trajectories.files import store
from trajectories.stores import StoredFile
from trajectories.stores.disk import flush
from worlds.errors import UserError

CHUNK_BYTES = 2**20


def back_up(folder: Path, watcher: Watcher | None = None) -> dict[str, Any]:
    """Add a dated backup to the folder. No earlier one is ever changed."""
    now, migrations = timezone.now(), applied_migrations()
    if not migrations:
        raise UserError("The database is empty. Check ARENA_HOME and DATABASE_URL.")
    tables = tables_after(migrations, "The database")
    backup = folder.resolve() / now.strftime(archive.NAME_FORMAT)
    with _draft_of(backup) as draft:
        # Rows first: a file is stored before the row that names it, so the listing has them all.
        with one_moment():
            rows = _write_tables(tables, draft, watcher)
            named, in_place = names_in_file_fields(tables), _read_in_place(tables)
        entries = {path: entry_of(draft / path) for path in map(archive.table_path, rows)}
        # Guests' cookies are signed with it, and are all that they have to come back with.
        if (secret := settings.ARENA_HOME / archive.SECRET).exists():
            entries[archive.SECRET] = entry_of(Path(shutil.copy(secret, draft)))
        entries |= _copy_files(draft, watcher)
        manifest = Manifest(now, sorted(migrations), rows, entries)
        (draft / archive.MANIFEST).write_bytes(msgspec.json.encode(manifest))

    files, size = manifest.stored_names, sum(entry.size for entry in entries.values())
    missing = sorted(named - set(files))
    summary = f"Backed up {sum(rows.values()):,} rows and {len(files):,} files "
    summary += f"({filesizeformat(size)}) to {backup}."
    if missing:
        summary += f"\nNamed by the database but not in storage: {len(missing):,}, as {missing[0]}."
    if in_place:
        summary += f"\nEpisodes imported in place, whose files are not in it: {in_place:,}."
    counts = {"rows": sum(rows.values()), "files": len(files), "bytes": size}
    return {"path": str(backup), **counts, "missing": missing, "summary": summary}


@contextmanager
def _draft_of(backup: Path) -> Iterator[Path]:
    """A private folder that takes the backup's name once all of it is on the disk."""
    folder, draft = backup.parent, backup.parent / ".unfinished"
    if folder.is_relative_to(Path(settings.MEDIA_ROOT).resolve()):
        raise UserError(f"{folder} is among the files to back up. Name a folder elsewhere.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock", blocking=False):
            shutil.rmtree(draft, ignore_errors=True)  # of a backup that was killed
            try:
                draft.mkdir(mode=0o700)
                yield draft
                for path in (*draft.rglob("*"), draft):
                    flush(path)
                draft.rename(backup)
                flush(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    except Timeout:
        raise UserError(f"Another backup is being written to {folder}.") from None
    except OSError as error:
        raise UserError(f"Cannot back up to {folder}: {error}.") from error


def _write_tables(tables: list[Table], draft: Path, watcher: Watcher | None) -> dict[str, int]:
    (draft / archive.TABLES).mkdir()
    meter = Meter(watcher, "Copying rows", sum(table._base_manager.count() for table in tables))
    named = {table._meta.db_table: table for table in tables}
    return {
        name: write_table(table, draft / archive.table_path(name), meter.advance)
        for name, table in named.items()
    }


def _read_in_place(tables: list[Table]) -> int:
    episodes = (table for table in tables if table._meta.label == "trajectories.Episode")
    return sum(table._base_manager.exclude(parts=[]).count() for table in episodes)


def _copy_files(draft: Path, watcher: Watcher | None) -> dict[str, Entry]:
    files = [
        file
        for file in store.contents()
        if not (file.name.endswith(".part") or file.name.startswith(f"{SNAPSHOTS}/"))
    ]
    meter = Meter(watcher, "Copying files", sum(file.size for file in files))
    earlier, known = archive.latest_backup(draft.parent), {}
    if earlier:
        with suppress(UserError):  # a damaged backup must not stop the next one
            known = archive.read_manifest(earlier).entries
    entries = {}
    with archive.in_threads(partial(_copy, draft, earlier, known), files) as copies:
        for file, entry in zip(files, copies, strict=True):
            meter.advance(file.size)
            if entry:
                entries[f"{archive.FILES}/{file.name}"] = entry
    return entries


def _copy(
    draft: Path, earlier: Path | None, known: dict[str, Entry], file: StoredFile
) -> Entry | None:
    """Stored files never change, so one that the last backup has is linked, and takes no room."""
    path = f"{archive.FILES}/{file.name}"
    copy, entry = draft / path, known.get(path)
    copy.parent.mkdir(parents=True, exist_ok=True)
    if earlier and entry and (entry.size, entry.modified) == (file.size, file.modified):
        with suppress(OSError):  # it is gone, or this disk has no links
            if (earlier / path).stat().st_size == entry.size:
                copy.hardlink_to(earlier / path)
                return entry
    try:
        with default_storage.open(file.name) as original, copy.open("wb") as out:
            shutil.copyfileobj(original, out, CHUNK_BYTES)
    except FileNotFoundError:  # deleted since the listing
        return None
    return entry_of(copy, file.modified)
