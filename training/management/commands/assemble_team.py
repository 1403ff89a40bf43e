from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from training.teams import assemble_team
from trajectories.checkpoints import checkpoint_address
from worlds.tasks import WORLDS


class Command(ArenaCommand):
    help = "Make a policy whose planner chooses among frozen outside policies, and when to finish."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--name", required=True, help="Of the new policy.")
        parser.add_argument("--task", required=True)
        parser.add_argument("--members", nargs="+", required=True, help="Outside policies.")
        parser.add_argument("--world", choices=WORLDS, default="voxel")
        parser.add_argument(
            "--any-world", action="store_true", help="Allow members made for another world."
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        names = ("name", "task", "members", "world", "any_world")
        team = assemble_team(**{name: options[name] for name in names})
        return {
            "policy": team.name,
            "checkpoint": checkpoint_address(team),
            "summary": f"Made the policy {team}. {team.description} Roll it out, then improve it.",
        }
