from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from training.options.orders import discovery_settings
from worlds.seeds import run_seed
from worlds.tasks import WORLDS


class Command(ArenaCommand):
    help = "Find options in a policy's stored episodes, and compare them with any that they name."
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--task", required=True)
        parser.add_argument("--policy", required=True)
        parser.add_argument(
            "--world", choices=WORLDS, default="", help="Needed if it played in both."
        )
        parser.add_argument("--seed", type=run_seed, default=0)

    def perform(self, **options: Any) -> dict[str, Any]:
        settings = discovery_settings(options["task"], options["policy"], options["world"])
        return self.run_job("discover_options", settings, seed=options["seed"])

    def describe(self, result: dict[str, Any]) -> str:
        row = (
            "  {name:<32}{share:>5.0%} of the play{mean_seconds:>7.1f} s at a time   "
            "see episode {example[episode]}, step {example[step]}"
        )
        return "\n".join([result["summary"], "", *map(row.format_map, result["options"])])
