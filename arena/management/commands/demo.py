from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from arena.launcher import Launcher
from arena.management.commands import serve
from arena.showcase import start_showcase
from jobs.commands import progress_bar
from jobs.models import Job, State
from jobs.queueing import cancel
from raters.models import Study
from raters.studies import create_study
from trajectories.rollouts import launch_batch
from worlds.errors import UserError

STUDY, TASK, POLICIES, SEEDS = "first-look", "FindCave", ("starter", "teacher"), range(1, 21)


class Command(serve.Command):
    help = "Like serve, with a batch queued and a study open, so that there are pairs to rate."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--simulate",
            action="store_true",
            help="Run the whole loop with simulated raters, print the before and after, and stop.",
        )

    def attend(self, launcher: Launcher, **options: Any) -> dict[str, Any]:
        if options["simulate"]:
            return self._simulate(launcher)
        if not Study.objects.filter(name=STUDY).exists():
            with transaction.atomic():
                launch_batch(TASK, POLICIES, SEEDS)
                create_study(STUDY, TASK, POLICIES, world="voxel")
            self.say(f"Playing {len(POLICIES) * len(SEEDS)} episodes of {TASK} now.")
        self.say(f"Rate them at {launcher.url}/rate/")
        return super().attend(launcher)

    def _simulate(self, launcher: Launcher) -> dict[str, Any]:
        run = start_showcase()
        self.say(f"Running the whole loop. Follow it at {launcher.url}{run.get_absolute_url()}")
        self.stdout.flush()
        try:
            with progress_bar() as watch:
                while run.active:
                    launcher.tend()
                    run.refresh_from_db()
                    watch(run.progress, run.note)
        finally:
            cancel(Job.objects.filter(pk=run.pk))
        if run.state != State.DONE:
            raise UserError(run.error or "The run was cancelled.")
        self.say("Done. Start the demo again to watch the episodes and read the results.\n\n")
        return {"run": run.pk, **run.result}
