from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from rewardmodel.orders import scoring_settings


class Command(ArenaCommand):
    help = "Score episodes with a reward model, and draw its reward in their viewers."
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--reward-model", required=True)
        parser.add_argument("--episode", type=int, nargs="+", default=[], metavar="ID")
        parser.add_argument("--policy", help="Its episodes of the model's task and world.")

    def perform(self, **options: Any) -> dict[str, Any]:
        settings = scoring_settings(options["reward_model"], options["episode"], options["policy"])
        return self.run_job("score_episodes", settings)
