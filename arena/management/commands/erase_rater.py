from typing import Any

from django.core.management import CommandParser

from arena.upkeep.erasure import erase_rater, find_rater
from jobs.commands import ArenaCommand
from worlds.errors import UserError


class Command(ArenaCommand):
    help = "Erase a rater's account, Prolific ids and written reasons. Their verdicts stay."
    unaudited_options = ("rater",)

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("rater", help="A pseudonym, account, Prolific id or imported name.")
        parser.add_argument("--yes", action="store_true", help="Do it. It cannot be undone.")

    def perform(self, **options: Any) -> dict[str, Any]:
        rater = find_rater(options["rater"])
        if not options["yes"]:
            raise UserError(
                f"That is {rater}, known as {rater.known_as!r}. Pay them first, since erasing "
                "cannot be undone, and then add --yes."
            )
        return erase_rater(rater)
