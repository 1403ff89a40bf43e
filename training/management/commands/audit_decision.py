from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from training.audits.orders import audit_settings
from trajectories.files import address


class Command(ArenaCommand):
    help = "Work out a planner's attention and saliency map at one decision of a stored episode."
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--episode", type=int, required=True)
        parser.add_argument(
            "--step", type=int, required=True, help="Any at which the decision was in force."
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        return self.run_job("audit_decision", audit_settings(options["episode"], options["step"]))

    def describe(self, result: dict[str, Any]) -> str:
        attention = [
            f"  {row['token']}: {', '.join(f'{share:.0%}' for share in row['shares'])}"
            for row in result["attention"]
        ]
        picture = address(result["exhibits"][result["pictures"]["saliency"]]["file"])
        heading = ["Attention in each layer:"] if attention else []
        return "\n".join([result["summary"], *heading, *attention, f"Saliency map: {picture}"])
