from typing import Any

from django.core.management import CommandParser

from jobs.commands import ArenaCommand
from rewardmodel.evidence import fit_settings
from rewardmodel.models import EncoderKind
from worlds.seeds import run_seed
from worlds.tasks import WORLDS


class Command(ArenaCommand):
    help = (
        "Fit a reward model. With no arguments it takes the task and world that were judged last, "
        "and people's judgments before simulated ones."
    )
    queueable = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--study", help="Learn from this study alone.")
        parser.add_argument("--task")
        parser.add_argument("--world", choices=WORLDS)
        parser.add_argument(
            "--simulated", action="store_true", default=None, help="Learn from simulated raters."
        )
        parser.add_argument(
            "--official-seeds",
            action="store_true",
            help="Learn from BASALT's evaluation seeds too. They are then no longer unseen.",
        )
        parser.add_argument(
            "--encoder", choices=EncoderKind.values, help="What looks at the frames."
        )
        parser.add_argument(
            "--demonstrations",
            metavar="POLICY",
            help="Start from its episodes beating those of random. Then no judgment is needed.",
        )
        parser.add_argument(
            "--repeat",
            metavar="MODEL",
            help="Fit this model again from its record, and say whether the weights are the same.",
        )
        parser.add_argument("--name", help="Of the new model.")
        parser.add_argument("--seed", type=run_seed, default=0)

    def perform(self, **options: Any) -> dict[str, Any]:
        names = ("study", "name", "task", "world", "simulated", "official_seeds")
        more = ("encoder", "demonstrations", "repeat")
        settings = fit_settings(**{name: options[name] for name in names + more})
        return self.run_job("train_reward_model", settings, seed=options["seed"])
