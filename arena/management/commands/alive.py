from typing import Any

from django.core.management import CommandParser

from arena.monitoring.pulse import SCHEDULER, alive_here
from jobs.commands import ArenaCommand
from jobs.kinds import QUEUES
from worlds.errors import UserError


class Command(ArenaCommand):
    help = "Succeed if a worker of this queue, or the scheduler, is alive on this machine."
    migrates = audited = False  # a container's health check runs it all day

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("queue", choices=[*QUEUES, SCHEDULER])

    def perform(self, **options: Any) -> dict[str, Any]:
        if not (alive := alive_here(options["queue"])):
            raise UserError(f"No {options['queue']} process on this machine has shown life lately.")
        return {"alive": alive}
