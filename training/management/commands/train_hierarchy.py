from typing import Any

from django.core.management import CommandParser

from training.algorithms.hierarchy.switches import SWITCHES
from training.hierarchy.orders import FIXED_LENGTH, hierarchy_settings
from training.rewarded.commands import SHARED, RewardedCommand


class Command(RewardedCommand):
    help = "Make a new policy by reinforcement learning of all three levels on a rewarded task."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
        mechanisms = f"Any of: {', '.join(SWITCHES)}."
        parser.add_argument("--without", metavar="MECHANISM", help=mechanisms, **several)
        parser.add_argument("--option-steps", type=int, help=FIXED_LENGTH)

    def perform(self, **options: Any) -> dict[str, Any]:
        asked = {name: options[name] for name in (*SHARED, "without", "option_steps")}
        return self.train("train_hierarchy", hierarchy_settings(**asked), options["seed"])
