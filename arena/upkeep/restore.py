"""Filling a new install from a backup, whichever database and storage either has."""

import shutil
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction

from arena.upkeep import archive
from arena.upkeep.archive import Manifest, Meter
from arena.upkeep.schema import applied_migrations, remake_tables, tables_after
from arena.upkeep.tables import Table, load_table
from jobs.attempts import Watcher
from trajectories.files import store
from worlds.errors import UserError

# Whatever people make hangs from one of these. The rest is put there by `migrate`.
SIGNS_OF_USE = {
    "raters.Study": "studies",
    "trajectories.Episode": "episodes",
    "jobs.Job": "jobs",
    "auth.User": "accounts",
}


def restore(path: Path, *, check: bool = False, watcher: Watcher | None = None) -> dict[str, Any]:
    """The rows come last and in one commit, so a restore that is stopped can be run again."""
    try:
        backup = archive.find_backup(path)
        manifest = archive.read_manifest(backup)
        tables = tables_after(set(manifest.migrations), "The backup")
        _check_has(tables, manifest)
        if not check:
            _check_unused()
        archive.verify(backup, manifest, watcher)
        if not check:
            _restore_files(backup, manifest, watcher)
            remake_tables(set(manifest.migrations))
            _restore_rows(backup, manifest, tables, watcher)
            call_command("migrate", verbosity=0, skip_checks=True)
    except OSError as error:
        raise UserError(f"Cannot restore from {path}: {error}.") from error
    rows, files = sum(manifest.rows.values()), len(manifest.stored_names)
    what = f"{rows:,} rows and {files:,} files, as of {manifest.created_at:%Y-%m-%d %H:%M} UTC"
    summary = f"{backup} is whole: {what}." if check else f"Restored {what}, from {backup}."
    return {"path": str(backup), "rows": rows, "files": files, "summary": summary}


def _check_has(tables: list[Table], manifest: Manifest) -> None:
    names = {table._meta.db_table for table in tables}
    unlisted = {name for name in names if archive.table_path(name) not in manifest.entries}
    if wrong := unlisted | (names ^ set(manifest.rows)):
        raise UserError(f"The backup's manifest and its migrations disagree about {min(wrong)}.")


def _check_unused() -> None:
    tables = {each._meta.label: each for each in tables_after(applied_migrations(), "The database")}
    for label, what in SIGNS_OF_USE.items():
        if label in tables and tables[label]._base_manager.exists():
            raise UserError(
                f"This database already has {what}, and restore overwrites nothing. "
                "Point DATABASE_URL at a new database, or ARENA_HOME at a new folder."
            )


def _restore_files(backup: Path, manifest: Manifest, watcher: Watcher | None) -> None:
    """Those that are there already stay, as when only the database moves."""
    present = {file.name: file.size for file in store.contents()}

    def copy(name: str) -> None:
        path = backup / archive.FILES / name
        if present.get(name) != path.stat().st_size:
            if name in present:  # cut short by some other copy
                default_storage.delete(name)
            with path.open("rb") as file:
                default_storage.save(name, File(file))

    meter = Meter(watcher, "Copying files", len(manifest.stored_names))
    with archive.in_threads(copy, manifest.stored_names) as copies:
        for _ in copies:
            meter.advance(1)
    if archive.SECRET in manifest.entries:
        draft = settings.ARENA_HOME / f"{archive.SECRET}.part"
        draft.touch(mode=0o600)
        shutil.copyfile(backup / archive.SECRET, draft)
        draft.replace(settings.ARENA_HOME / archive.SECRET)


def _restore_rows(
    backup: Path, manifest: Manifest, tables: list[Table], watcher: Watcher | None
) -> None:
    meter = Meter(watcher, "Copying rows", sum(manifest.rows.values()))
    # Foreign keys are checked at the commit, so the tables can come in any order.
    with transaction.atomic(), connection.cursor() as cursor:
        _check_unused()  # again, since the files may have taken hours
        for statement in connection.ops.sql_flush(no_style(), list(manifest.rows)):
            cursor.execute(statement)
        for table in tables:
            load_table(table, backup / archive.table_path(table._meta.db_table), meter.advance)
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")  # or the first raters get plans made for empty tables
