from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from raters.simulation import TEACHERS, check_simulation
from raters.studies import find_study
from worlds.seeds import run_seed


class Command(ArenaCommand):
    help = "Have simulated raters answer a study's pairs from the judge's scores."
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--study", required=True)
        parser.add_argument("--judgments", type=int, required=True)
        parser.add_argument("--teacher", default="oracle", help=f"One of {', '.join(TEACHERS)}.")
        parser.add_argument("--seed", type=run_seed, default=0)

    def perform(self, **options: Any) -> dict[str, Any]:
        check_simulation(options["judgments"], options["teacher"])
        settings = {name: options[name] for name in ("judgments", "teacher")}
        settings["study"] = find_study(options["study"]).name
        return self.run_job("simulate_raters", settings, seed=options["seed"])
