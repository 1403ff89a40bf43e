from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from raters.exchange.exporting import FORMATS, KIND, Export
from raters.scope import add_scope_arguments


class Command(ArenaCommand):
    help = "Write judgments to a file, or to a dataset folder. Raters appear under pseudonyms."
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        add_scope_arguments(parser)
        parser.add_argument("--format", default="jsonl", help=", ".join(FORMATS))
        parser.add_argument("--out", help="By default, preferences.FORMAT in this folder.")
        parser.add_argument("--since", metavar="DATE", help="The first day, as 2026-12-31.")
        parser.add_argument("--until", metavar="DATE", help="The last day.")
        parser.add_argument(
            "--min-reliability", type=float, help="Leave out raters below it, 0 to 1."
        )
        parser.add_argument("--reasons", action="store_true", help="Include raters' free text.")
        parser.add_argument("--unsure", action="store_true", help='Include "can\'t tell" answers.')

    def perform(self, **options: Any) -> dict[str, Any]:
        export = Export.of(options)
        # With no path, a queued export becomes a download on its run's page.
        if out := export.out or (not self.queued and export.file_name):
            export = replace(export, out=str(Path(out).expanduser().resolve()))
        export.judgments()
        return self.run_job(KIND, asdict(export))
