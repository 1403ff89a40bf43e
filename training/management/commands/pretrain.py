import inspect
from typing import Any

from django.core.management import CommandParser

from agent.manifest import LEVELS, PRESETS
from agent.phrases import ENCODERS, OWN_WORDS
from jobs.commands import ArenaCommand
from training import cloning_orders as orders
from worlds.seeds import run_seed
from worlds.tasks import WORLDS


class Command(ArenaCommand):
    help = "Clone a planner, skills and motor policy from stored episodes."
    queueable = True
    resumable = True

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--name", default="cloned", help="Of the new policy.")
        add("--task", nargs="+", default=orders.BASALT_TASKS, help="By default, BASALT's four.")
        add("--from-policy", nargs="+", default=(), help="Whose episodes. By default, the coach's.")
        add("--episodes", type=int, default=orders.EPISODES, help="At most, of a task and policy.")
        add("--practice", type=int, help="Steps a task that the coach corrects (DAgger).")
        add("--epochs", type=float, default=orders.EPOCHS)
        add("--preset", choices=PRESETS, default="cpu", help="The networks' size.")
        add("--start-from", metavar="POLICY", help="Begin with its weights, and its size.")
        add("--world", choices=WORLDS, default="voxel")
        add("--device", choices=orders.DEVICES, default="auto")
        add("--text-encoder", choices=ENCODERS, default=OWN_WORDS, help="For rollout --say.")
        add("--levels", type=int, choices=LEVELS, default=3, help="Fewer make a baseline.")
        add("--seed", type=run_seed, default=0)

    def perform(self, **options: Any) -> dict[str, Any]:
        names = inspect.signature(orders.pretraining_settings).parameters
        settings = orders.pretraining_settings(**{name: options[name] for name in names})
        return self.run_job("pretrain", settings, seed=options["seed"])
