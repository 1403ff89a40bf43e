from typing import Any

from django.core.management import CommandParser

from training.flat.orders import ALGORITHMS, HELP, flat_settings
from training.rewarded.commands import SHARED, RewardedCommand


class Command(RewardedCommand):
    help = (
        "Make a baseline of one level: a flat clone, tuned by PPO or A2C on a rewarded task. Given "
        "an agent of more levels, it first clones a flat twin from the same demonstrations."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--algorithm", choices=ALGORITHMS, default="ppo")
        parser.add_argument("--kl-weight", type=float, help=HELP["kl_weight"])
        parser.add_argument("--learning-rate", type=float, help=HELP["learning_rate"])

    def perform(self, **options: Any) -> dict[str, Any]:
        own = ("algorithm", "kl_weight", "learning_rate")
        asked = {name: options[name] for name in (*SHARED, *own)}
        return self.train("train_flat", flat_settings(**asked), options["seed"])
