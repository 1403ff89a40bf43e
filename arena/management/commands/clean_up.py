from typing import Any

from django.core.management import CommandParser

from arena.upkeep.cleaning import DAYS, clean_up
from jobs.commands import ArenaCommand, progress_bar


class Command(ArenaCommand):
    help = "Free storage. Nothing goes that a judgment, a study or a policy refers to."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--days", type=int, default=DAYS, help="How old exports and videos must be."
        )
        parser.add_argument(
            "--videos", action="store_true", help="Also voxel videos that are in no study."
        )
        parser.add_argument("--dry-run", action="store_true", help="Only say what would go.")

    def perform(self, **options: Any) -> dict[str, Any]:
        chosen = {name: options[name] for name in ("days", "videos", "dry_run")}
        with progress_bar() as watcher:
            return clean_up(**chosen, watcher=watcher)
