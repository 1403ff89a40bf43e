from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from training.orders import tuning_settings
from training.tuning_time import forecast
from worlds.seeds import run_seed
from worlds.tasks import WORLDS


class Command(ArenaCommand):
    help = "Make a new policy by tuning a planner against a reward model. The rest stays frozen."
    queueable = resumable = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--policy", required=True, help="The parent.")
        parser.add_argument("--reward-model", required=True)
        parser.add_argument("--name", required=True, help="Of the new policy.")
        parser.add_argument(
            "--steps", type=int, help="New ones to play. With 0, stored episodes alone teach it."
        )
        parser.add_argument(
            "--stored", type=int, help="How many of the parent's stored episodes to learn from."
        )
        parser.add_argument(
            "--any-world", action="store_true", help="Allow a parent or reward from another world."
        )
        parser.add_argument("--world", choices=WORLDS, default="voxel")
        parser.add_argument("--seed", type=run_seed, default=0)

    def perform(self, **options: Any) -> dict[str, Any]:
        names = ("policy", "reward_model", "name", "steps", "stored", "any_world", "world")
        settings = tuning_settings(**{name: options[name] for name in names})
        self.stderr.write(forecast(settings).sentence(), str)
        return self.run_job("tune_planner", settings, seed=options["seed"])
