from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from arena.upkeep.restore import restore
from jobs.commands import ArenaCommand, progress_bar


class Command(ArenaCommand):
    help = "Fill a new install from a backup, on either database and either storage."
    migrates = audited = False  # the backup says which tables to make

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="A backup, or their folder for the latest.")
        parser.add_argument("--check", action="store_true", help="Only see that it is whole.")

    def perform(self, **options: Any) -> dict[str, Any]:
        with progress_bar() as watcher:
            return restore(options["folder"].expanduser(), check=options["check"], watcher=watcher)
