from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from raters.studies import find_study
from rewardmodel.orders import PAIRS, choice_settings
from rewardmodel.steering import steer


class Command(ArenaCommand):
    help = "Put the pairs that would teach a reward model most at the front of a study's queue."
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--study", required=True)
        how = parser.add_mutually_exclusive_group()
        how.add_argument("--count", type=int, default=PAIRS, help="Choose this many, once.")
        how.add_argument(
            "--steering",
            choices=["on", "off"],
            help="Whether the workers keep choosing as answers arrive.",
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        if not options["steering"]:
            return self.run_job("choose_pairs", choice_settings(options["study"], options["count"]))
        study, on = find_study(options["study"]), options["steering"] == "on"
        steer(study, on)
        summary = f"The workers {'now' if on else 'no longer'} choose the pairs of {study}."
        return {"study": study.name, "steering": on, "summary": summary}
