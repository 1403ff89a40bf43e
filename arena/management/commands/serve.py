from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandParser

from arena.launcher import Launcher
from arena.operators import make_operator
from jobs.commands import ArenaCommand


class Command(ArenaCommand):
    help = "Start the web server, the workers and the scheduler. Ctrl-C stops them all."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="For another, set ARENA_URL too.")
        parser.add_argument(
            "--workers", type=int, help="For rollouts; by default one a core, to 8."
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        self.say = (self.stderr if options["json"] else self.stdout).write
        launcher = Launcher(options["host"], options["port"], options["workers"])
        launcher.check_address()
        with suppress(KeyboardInterrupt), launcher.running():
            self.say(f"\nBasalt Arena is running at {launcher.url}/\n\n{self._account()}")
            self.say(f"\nIts data is in {settings.ARENA_HOME}. Ctrl-C stops it.\n\n")
            return self.attend(launcher, **options)
        return {"summary": "Stopped."}

    def attend(self, launcher: Launcher, **options: Any) -> dict[str, Any]:
        self.stdout.flush()  # for whoever reads it through a pipe
        while True:
            launcher.tend()

    def _account(self) -> str:
        if User.objects.filter(is_staff=True).exists():
            return "  Sign in as before. For a new password, run the create_operator command."
        return f"  user:     operator\n  password: {make_operator('operator')}"
