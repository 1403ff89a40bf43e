from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from arena.upkeep.backup import back_up
from jobs.commands import ArenaCommand, progress_bar


class Command(ArenaCommand):
    help = "Copy the database and the stored files into a new dated folder. Nothing need stop."
    migrates = audited = False  # it is what comes before an upgrade

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="Where the backups are kept.")

    def perform(self, **options: Any) -> dict[str, Any]:
        with progress_bar() as watcher:
            return back_up(options["folder"].expanduser(), watcher)
