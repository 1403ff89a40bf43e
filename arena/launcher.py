"""The whole product on one machine: web server, workers and scheduler, started and kept running."""

import logging
import os
import signal
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from django.conf import settings

from jobs import tether
from jobs.crew import ONE_THREAD, cores
from worlds.errors import UserError
from worlds.minerl.settings import GameSettings

log = logging.getLogger(__name__)

MOST_ROLLOUT_WORKERS = 8  # by default: each takes about half a gigabyte
# Celery's takes seven lines from every worker. `running` says it once.
NO_ROOT_WARNING = {"PYTHONWARNINGS": "ignore:You're running the worker with superuser"}
RESTART_PAUSE = 2.0  # seconds, so that a process that cannot start does not spin


@dataclass
class Service:
    name: str
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    background: bool = False  # whether it should give way to raters' requests

    def start(self) -> None:
        self.process = tether.start(*self.command, **self.environment)
        self.started_at = time.monotonic()
        # No lower: beside any other busy program, heartbeats would stop and jobs would fail.
        if self.background:
            os.setpriority(os.PRIO_PROCESS, self.process.pid, os.nice(0) + 10)


class Launcher:
    def __init__(self, host: str, port: int, rollout_workers: int | None = None) -> None:
        if rollout_workers is None:
            rollout_workers = min(cores(), MOST_ROLLOUT_WORKERS)
        self.address = (host, port)
        self.url = settings.ARENA_URL or f"http://127.0.0.1:{port}"
        celery = ["celery", "--quiet", "--app", "arena"]
        web = ["gunicorn", "--config", "python:arena.webserver", "--bind", f"{host}:{port}"]

        def worker(queues: str, **environment: str) -> Service:
            command = [*celery, "worker", "--queues", queues]
            return Service(f"{queues} worker", command, environment | NO_ROOT_WARNING, True)

        # Each real game takes gigabytes, so only some of the workers start one.
        games = GameSettings.from_environment().games
        queues = ["rollout,minerl" if n < games else "rollout" for n in range(rollout_workers)]
        self.services = [
            Service("web server", web),
            *(worker(each, **ONE_THREAD) for each in queues),
            worker("train"),
            worker("default"),
            Service("scheduler", [*celery, "beat"]),
        ]

    def check_address(self) -> None:
        if not 0 < self.address[1] < 2**16:
            raise UserError("A port is a number from 1 to 65535.")
        try:
            socket.create_server(self.address).close()
        except OSError as error:
            cause = str(error.args[-1]).split(" (")[0].rstrip(".")
            where = "{}:{}".format(*self.address)
            raise UserError(f"Cannot listen on {where}: {cause}. Try another --port.") from error

    @contextmanager
    def running(self) -> Iterator[None]:
        """Entered once the web server answers. Ctrl-C or SIGTERM leaves it, and stops them all."""
        from arena.celery import declare_queues

        if os.geteuid() == 0:
            log.warning("Running as root. Use an ordinary account for a public server.")
        declare_queues()
        stops = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        for stop in stops:
            signal.signal(stop, signal.default_int_handler)
        try:
            for service in self.services:
                service.start()
            self._await_web_server()
            yield
        finally:
            for stop in stops:
                signal.signal(stop, signal.SIG_IGN)
            tether.stop(each.process for each in self.services if hasattr(each, "process"))

    def tend(self) -> None:
        """Wait a moment, and start again whatever has stopped."""
        time.sleep(0.25)
        for service in self.services:
            status = service.process.poll()
            if status is not None and time.monotonic() - service.started_at > RESTART_PAUSE:
                log.warning("The %s stopped with status %s. Restarting it.", service.name, status)
                tether.stop([service.process])
                service.start()

    def _await_web_server(self) -> None:
        while self.services[0].process.poll() is None:
            with suppress(OSError), socket.create_connection(self.address, timeout=1):
                return
            time.sleep(0.05)
        raise UserError("The web server could not start. Its own message is above.")
