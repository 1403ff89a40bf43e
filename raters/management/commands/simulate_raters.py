from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand, progress_bar
from raters.duels import duel_result
from raters.models import Study
from raters.simulation import TEACHERS, simulate_raters
from raters.studies import find_study


class Command(ArenaCommand):
    help = "Have simulated raters answer a study's pairs from the judge's scores."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--study", required=True)
        parser.add_argument("--judgments", type=int, required=True)
        parser.add_argument("--teacher", default="oracle", help=f"One of {', '.join(TEACHERS)}.")
        parser.add_argument("--seed", type=int, default=0)

    def perform(self, **options: Any) -> dict[str, Any]:
        study, asked = find_study(options["study"]), options["judgments"]
        was_for_people = not study.simulated
        with progress_bar() as watcher:
            made = simulate_raters(study, asked, options["teacher"], options["seed"], watcher)
        summary = f"Simulated raters ({options['teacher']}) made {made:,} judgments."
        if study.kind == Study.Kind.DUEL:
            summary += f" {duel_result(study).sentence}"
        elif made < asked:
            summary += " The study wants no more."
        if was_for_people:
            summary += " From now on it is closed to people."
        return {"study": study.name, "judgments": made, "simulated": True, "summary": summary}
