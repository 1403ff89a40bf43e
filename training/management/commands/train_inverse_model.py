from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from training.inverse.orders import DEVICES, STEPS, UPDATES, inverse_model_settings
from worlds.seeds import run_seed
from worlds.tasks import WORLDS


class Command(ArenaCommand):
    help = "Learn to name the keys and mouse behind a video, from episodes with recorded actions."
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
        parser.add_argument("--policy", required=True, help="Whose play to read.", **several)
        parser.add_argument("--task", help="Left out, all.", **several)
        parser.add_argument(
            "--world", choices=WORLDS, default="", help="Needed if they played in both."
        )
        parser.add_argument("--name", default="", help="Of the new model.")
        parser.add_argument("--steps", type=int, default=STEPS, help="Of play to read, at most.")
        parser.add_argument("--updates", type=int, default=UPDATES)
        parser.add_argument("--device", choices=DEVICES, default="auto")
        parser.add_argument("--seed", type=run_seed, default=0)

    def perform(self, **options: Any) -> dict[str, Any]:
        asked = {name: options[name] for name in ("world", "name", "steps", "updates", "device")}
        settings = inverse_model_settings(options["policy"], options["task"], **asked)
        return self.run_job("train_inverse_model", settings, seed=options["seed"])
