from dataclasses import fields
from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand, progress_bar
from trajectories.imports.forecast import forecast_import
from trajectories.imports.importing import import_episodes
from trajectories.imports.reports import forecast_report, import_report
from trajectories.imports.request import ImportRequest
from trajectories.imports.runs import queue_import
from worlds.playthrough import Ending

SKIPPED_LISTED = 50


class Command(ArenaCommand):
    help = "Import videos, folders in BASALT's layout, or demonstrations as episodes."
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("paths", nargs="+", metavar="PATH", help="A video, a folder or an index (.json).")
        add("--task", default="", help="Without it, the task that each video's folder names.")
        add("--policy", default="", help="Who played. Without it, each <agent> folder's name.")
        add("--world", default="minerl", help="Where it was played (default: minerl).")
        add("--goal", default="", help="Add the task if it is new. Raters read this text.")
        add("--source", default="", help="Where the files come from, for exports to credit.")
        add("--licence", "--license", default="", help="The files' licence, likewise.")
        add("--seed", type=int, help="Of one video whose name is not seed_<n>.")
        endings = [ending.value for ending in Ending]
        add("--ending", default="", choices=endings, help="Where no actions show why it ended.")
        add("--limit", type=int, metavar="N", help="Stop after N new episodes.")
        add("--copy", action="store_true", help="Encode demonstrations now; keep no link to them.")
        add("--dry-run", action="store_true", help="Store nothing; estimate time and disk.")

    def perform(self, **options: Any) -> dict[str, Any]:
        request = ImportRequest(**{each.name: options[each.name] for each in fields(ImportRequest)})
        if self.queued:
            run = queue_import(request, dry_run=options["dry_run"])
            return {"run": run.pk, "episodes": [], "skipped": []}
        with progress_bar() as watcher:
            if options["dry_run"]:
                return forecast_report(forecast_import(request, watcher))
            return import_report(import_episodes(request, watcher))

    def describe(self, result: dict[str, Any]) -> str:
        bad = [entry for entry in result["skipped"] if "episode" not in entry]
        lines = [f"Skipped {entry['path']}: {entry['reason']}" for entry in bad[:SKIPPED_LISTED]]
        if len(bad) > SKIPPED_LISTED:
            lines.append(f"... and {len(bad) - SKIPPED_LISTED:,} more, which --json lists.")
        return "\n".join([*lines, result["summary"]])
