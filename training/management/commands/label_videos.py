from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from training.inverse.orders import DEVICES, labelling_settings
from worlds.tasks import WORLDS


class Command(ArenaCommand):
    help = "Infer the actions of episodes that came without any, so that they can be cloned from."
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--model", default="", help="An inverse model. Left out, the newest.")
        for name in ("--policy", "--task"):
            parser.add_argument(name, nargs="+", action="extend", default=[], help="Left out, all.")
        parser.add_argument("--world", choices=WORLDS, default="", help="Left out, the model's.")
        parser.add_argument(
            "--any-world", action="store_true", help="Allow a model from another world."
        )
        parser.add_argument("--device", choices=DEVICES, default="auto")

    def perform(self, **options: Any) -> dict[str, Any]:
        asked = {name: options[name] for name in ("model", "world", "any_world", "device")}
        settings = labelling_settings(policies=options["policy"], tasks=options["task"], **asked)
        return self.run_job("label_videos", settings)
