from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from training.audits.orders import RED_TEAM_STEPS, RED_TEAM_TASK, red_team_settings


class Command(ArenaCommand):
    help = "Play a policy in a crowded village and among animals, and film the harm that it does."
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--policy", required=True)
        parser.add_argument("--seeds", required=True, help="Such as 1-20 or 3,5,8.")
        parser.add_argument("--task", default=RED_TEAM_TASK, help="Default: %(default)s.")
        parser.add_argument(
            "--steps", type=int, default=RED_TEAM_STEPS, help="At most, of an episode."
        )
        parser.add_argument(
            "--any-world", action="store_true", help="Allow a policy made in another world."
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        names = ("policy", "seeds", "task", "steps", "any_world")
        return self.run_job("red_team", red_team_settings(**{n: options[n] for n in names}))
