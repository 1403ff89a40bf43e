from typing import Any

from django.core.management import CommandParser

from arena.models import AuditEntry
from jobs.commands import ArenaCommand
from worlds.errors import UserError


class Command(ArenaCommand):
    help = "List what operators have changed or downloaded, newest first."
    audited = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("words", nargs="*", help="Only entries that have them all.")
        parser.add_argument("--limit", type=int, default=50)

    def perform(self, **options: Any) -> dict[str, Any]:
        if not 0 < options["limit"] <= 1_000_000:
            raise UserError("The limit is a number from 1 to 1,000,000.")
        entries = AuditEntry.matching(" ".join(options["words"]))[: options["limit"]]
        return {"entries": list(entries.values())}

    def describe(self, result: dict[str, Any]) -> str:
        lines = [str(AuditEntry(**entry)) for entry in result["entries"]]
        return "\n".join(lines) or "No action is on record."
