from typing import Any

from django.core.management import CommandParser

from arena.operators import make_operator
from jobs.commands import ArenaCommand


class Command(ArenaCommand):
    help = "Make an operator with a generated password, or give an existing one a new password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", nargs="?", default="operator")

    def perform(self, **options: Any) -> dict[str, Any]:
        return {"user": options["name"], "password": make_operator(options["name"])}
