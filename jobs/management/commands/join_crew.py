import json
import signal
from contextlib import suppress
from typing import Any

from django.core.management import BaseCommand, CommandParser

from jobs.crew import drain
from jobs.models import Job


class Command(BaseCommand):
    help = "Internal: one of the extra processes of a command that works on all cores."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("lookup", type=json.loads)

    def handle(self, *args: Any, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwind, leaving no scratch file
        with suppress(KeyboardInterrupt):
            drain(Job.objects.filter(**options["lookup"]))
