from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.utils import timezone

from jobs.commands import ArenaCommand, progress_bar


class Command(ArenaCommand):
    help = "Say what the real game lacks on this machine, then play 200 steps of it and check them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--out", type=Path, help="The folder for the video, report and log.")

    def perform(self, **options: Any) -> dict[str, Any]:
        from trajectories.minerl_check import check_minerl

        usual = settings.ARENA_HOME / "minerl-checks" / f"{timezone.localtime():%Y%m%d-%H%M%S}"
        with progress_bar() as watcher:
            self._report = check_minerl((options["out"] or usual).expanduser().absolute(), watcher)
        return self._report

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        if failed := [each["subject"] for each in self._report["checks"] if not each["ok"]]:
            raise CommandError(f"MineRL is not ready. Mend: {', '.join(failed)}.")

    def describe(self, result: dict[str, Any]) -> str:
        lines = [
            f"{'ok' if each['ok'] else 'FAILED':<7}{each['subject']:<12}{each['detail']}"
            for each in result["checks"]
        ]
        if result["video"]:
            lines.append(
                "The game started in {launch_seconds:.0f} s and played {steps} steps at "
                "{steps_per_second:.0f} a second.\nVideo: {video}".format(**result)
            )
        return "\n".join([*lines, f"Log: {result['log']}"] if result["log"] else lines)
