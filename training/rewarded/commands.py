"""The base of the commands that train on a rewarded task."""

from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from training.rewarded.orders import HELP, STEPS, forecast
from worlds.seeds import run_seed
from worlds.tasks import WORLDS

SHARED = ("policy", "task", "name", "steps", "until", "episode_steps", "world")


class RewardedCommand(ArenaCommand):
    queueable = resumable = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--policy", required=True, help=HELP["policy"])
        parser.add_argument("--task", required=True)
        parser.add_argument("--name", required=True, help="Of the new policy.")
        parser.add_argument("--steps", type=int, default=STEPS, help=HELP["steps"])
        parser.add_argument("--until", default="", metavar="MILESTONE", help=HELP["until"])
        parser.add_argument("--episode-steps", type=int, help=HELP["episode_steps"])
        parser.add_argument("--world", choices=WORLDS, default="voxel")
        parser.add_argument("--seed", type=run_seed, default=0)

    def train(self, kind: str, settings: dict[str, Any], seed: int) -> dict[str, Any]:
        self.stderr.write(forecast(kind, settings["steps"]).sentence(), str)
        return self.run_job(kind, settings, seed=seed)
