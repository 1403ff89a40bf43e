from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from training.evaluation.orders import VARIATIONS, evaluation_settings
from worlds.tasks import WORLDS


class Command(ArenaCommand):
    help = "Have the task's judge score a policy, alone or seed for seed against another."
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--task", required=True)
        parser.add_argument("--policy", required=True)
        parser.add_argument("--seeds", required=True, help="Such as 1-20 or 3,5,8.")
        parser.add_argument("--against", help="Another policy.")
        parser.add_argument("--world", choices=WORLDS, default="voxel")
        parser.add_argument(
            "--any-world", action="store_true", help="Allow a policy made in another world."
        )
        parser.add_argument(
            "--until", default="", help="An earlier goal, such as stone_pickaxe or log:16."
        )
        parser.add_argument("--episode-steps", type=int, help="Fewer than a rewarded task's own.")
        parser.add_argument(
            "--robustness",
            nargs="*",
            choices=VARIATIONS,
            help="Also play the seeds with these varied, or with all if none is named.",
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        names = ("task", "policy", "seeds", "against", "world", "any_world", "until")
        asked = {name: options[name] for name in (*names, "episode_steps")}
        varied = list(VARIATIONS) if options["robustness"] == [] else options["robustness"] or []
        return self.run_job("evaluate", evaluation_settings(**asked, robustness=varied))
