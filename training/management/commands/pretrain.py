from typing import Any

from django.core.management import CommandParser

from agent.manifest import PRESETS
from jobs.commands import ArenaCommand
from training.orders import DEMONSTRATIONS, EPOCHS, pretraining_settings
from worlds.seeds import run_seed
from worlds.tasks import WORLDS


class Command(ArenaCommand):
    help = (
        "Clone a new planner, skills and motor policy from the teacher's play in the voxel world."
    )
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--name", default="cloned", help="Of the new policy.")
        parser.add_argument("--task", default="FindCave")
        parser.add_argument("--episodes", type=int, default=DEMONSTRATIONS, help="To record.")
        parser.add_argument("--epochs", type=float, default=EPOCHS)
        parser.add_argument("--preset", choices=PRESETS, default="cpu", help="The networks' size.")
        parser.add_argument("--world", choices=WORLDS, default="voxel")
        parser.add_argument("--seed", type=run_seed, default=0)

    def perform(self, **options: Any) -> dict[str, Any]:
        names = ("name", "task", "episodes", "epochs", "preset", "world")
        settings = pretraining_settings(**{name: options[name] for name in names})
        return self.run_job("pretrain", settings, seed=options["seed"])
