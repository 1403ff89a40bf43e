from typing import Any

from django.core.management import CommandParser

from arena.models import Role, Token
from arena.operators import find_operator
from jobs.commands import ArenaCommand
from trajectories.catalogue import clean_name


class Command(ArenaCommand):
    help = "Make an API token and print it. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="What will use it.")
        parser.add_argument("--role", choices=Role.values, default=Role.OPERATOR.value)
        parser.add_argument("--user", help="The operator who owns it; by default the first.")

    def perform(self, **options: Any) -> dict[str, Any]:
        name, user = clean_name(options["name"], "token"), find_operator(options["user"])
        return {"token": Token(user=user, name=name, role=options["role"]).issue()}

    def describe(self, result: dict[str, Any]) -> str:
        return str(result["token"])
