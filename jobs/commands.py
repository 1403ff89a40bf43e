"""The base of every command: `--json`, `--queue`, a progress bar, and mistakes as one line."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings as django_settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.core.serializers.json import DjangoJSONEncoder
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.dispatch import Signal

from jobs.attempts import Watcher
from jobs.outages import DATABASE_ERRORS, DISK_FULL, is_full_disk
from jobs.queueing import start_run
from worlds.errors import UserError

_UNSAID = ("json", "skip_checks", "stdout", "stderr")

performed = Signal()  # with `name`, `arguments` and `done`, when an audited command ends


class ArenaCommand(BaseCommand):
    """Write `add_arguments` as usual, `perform` for the result and `describe` for its text."""

    requires_system_checks: list[str] = []  # they import every view, which costs half a second
    queueable = False  # whether it offers --queue
    resumable = False  # whether running it again goes on with an unfinished run
    migrates = True  # whether it needs the database brought up to this version first
    audited = True  # False for one that only reads
    unaudited_options: tuple[str, ...] = ()  # that may name a rater or hold a secret
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--verbosity",
        "--version",
    }

    def perform(self, **options: Any) -> dict[str, Any]:
        """Do the work and return what `--json` prints."""
        raise NotImplementedError

    def describe(self, result: dict[str, Any]) -> str:
        """The result for a person to read."""
        return result.get("summary") or "\n".join(f"{k}: {v}" for k, v in result.items())

    def run_job(self, kind: str, settings: dict[str, Any], *, seed: int = 0) -> dict[str, Any]:
        """Do a registered kind of work as a run, or queue it under `--queue`."""
        with progress_bar(hidden=self.queued) as watcher:
            run = start_run(
                kind, settings, seed=seed, queue=self.queued, resume=self.resume, watcher=watcher
            )
        return {"run": run.pk, **run.result}

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="Print one JSON object.")
        if self.queueable:
            parser.add_argument("--queue", action="store_true", help="Hand it to the workers.")
        if self.resumable:
            afresh = "Start over, even if a run with the same settings did not finish."
            parser.add_argument("--afresh", action="store_true", help=afresh)
        parser.called_from_command_line = False  # so that it raises, and prints no usage
        return parser

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            super().run_from_argv(argv)
        except CommandError as error:  # a bad argument, or anything under --traceback
            if "--traceback" in argv:
                raise
            self.stderr.write(f"{error}. See {argv[1]} --help.")
            sys.exit(1)

    def handle(self, *args: Any, **options: Any) -> None:
        self.queued = bool(options.get("queue"))
        self.resume = self.resumable and not options.get("afresh")
        try:
            prepare_database(self.migrates)
            result = self._perform_on_record(options)
        except UserError as error:
            raise CommandError(error) from error
        except DATABASE_ERRORS as error:
            cause = f"The database failed: {str(error).splitlines()[0]}"
            raise CommandError(DISK_FULL if is_full_disk(error) else cause) from error
        except OSError as error:
            if not is_full_disk(error):
                raise
            raise CommandError(DISK_FULL) from error
        except KeyboardInterrupt:
            hint = " Run the same command to go on." if self.resumable else ""
            raise CommandError(f"Interrupted.{hint}", returncode=130) from None
        if options["json"]:
            self.stdout.write(json.dumps(result, cls=DjangoJSONEncoder))
        elif self.queued and "run" in result:
            self.stdout.write(f"Queued as run {result['run']}. The console's Runs page follows it.")
        elif text := self.describe(result):
            self.stdout.write(text)

    def _perform_on_record(self, options: dict[str, Any]) -> dict[str, Any]:
        done = False
        try:
            result, done = self.perform(**options), True
        finally:
            if self.audited:
                name = self.__module__.rpartition(".")[2]
                parser = self.create_parser("", name)
                given = {
                    option: value
                    for option, value in options.items()
                    if value != parser.get_default(option)
                    and option not in (*_UNSAID, *self.unaudited_options)
                }
                performed.send(type(self), name=name, arguments=given, done=done)
        return result


def prepare_database(migrate: bool = True) -> None:
    """Set up an empty or embedded database. Upgrading a shared one is its operator's decision."""
    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        raise UserError(f"Cannot open the database: {str(error).splitlines()[0]}") from error
    if not migrate or not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    from filelock import FileLock

    if connection.vendor != "sqlite" and executor.loader.applied_migrations:
        raise UserError("The database is older than this version. Run the migrate command.")
    with FileLock(django_settings.ARENA_HOME / "migrate.lock"):
        call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def progress_bar(hidden: bool = False) -> Iterator[Watcher]:
    """A function of (share done, note) that draws on standard error, if that is a terminal."""
    from tqdm import tqdm

    layout = "{percentage:3.0f}% |{bar:30}| {elapsed}, {remaining} left  {desc}"
    with tqdm(total=1.0, bar_format=layout, disable=hidden or None, leave=False, miniters=0) as bar:

        def watch(share: float, note: str = "") -> None:
            bar.set_description_str(note, refresh=False)
            bar.update(min(share, 1.0) - bar.n)

        yield watch
