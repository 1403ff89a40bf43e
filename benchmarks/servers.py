"""Throwaway servers on loopback, for benchmarks and tests: PostgreSQL, Redis and the product."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import psycopg2

MANAGE = [sys.executable, str(Path(__file__).resolve().parents[1] / "manage.py")]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def postgres_programs() -> Path | None:
    """The folder of initdb, postgres and psql, which Debian keeps off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib").glob("postgresql/*/bin/initdb"), default=""
    )
    return Path(found).resolve().parent if found else None


@dataclass(frozen=True)
class Postgres:
    port: int
    control: Callable[..., object]  # pg_ctl, as in control("stop")

    def url(self, name: str) -> str:
        return f"postgres://arena@127.0.0.1:{self.port}/{name}"

    def create(self, template: str = "template1", name: str = "") -> str:
        """A new database's URL."""
        name = name or f"arena_{uuid.uuid4().hex}"
        with closing(psycopg2.connect(self.url("postgres"))) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)


@contextmanager
def postgres_server(*, durable: bool = True) -> Iterator[Postgres]:
    programs, port = postgres_programs(), free_port()
    if programs is None:
        raise SystemExit("PostgreSQL is not installed.")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory(prefix="arena-postgres-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program: str, *arguments: str) -> None:
            command = [str(programs / program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def control(action: str) -> None:
            options = f"-h 127.0.0.1 -p {port} -k {folder} -N 200 {'' if durable else '-F'}"
            run("pg_ctl", "-l", f"{folder}/log", "-o", options, "-m", "fast", action)

        run("initdb", "-U", "arena", "-A", "trust", "-E", "UTF8", "--locale", "C", "--no-sync")
        control("start")
        try:
            yield Postgres(port, control)
        finally:
            control("stop")


@contextmanager
def redis_server() -> Iterator[str]:
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Ready to accept" in line for line in server.stdout or ())
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            server.kill()


@dataclass
class Stack:
    """A running `serve`, whose operator is named operator."""

    url: str
    home: Path
    environment: dict[str, str]
    process: subprocess.Popen[bytes]
    password: str = ""

    @property
    def database_url(self) -> str:
        return self.environment["DATABASE_URL"] or f"sqlite:///{self.home / 'arena.sqlite3'}"

    @property
    def log(self) -> str:
        return (self.home / "serve.log").read_text()

    @cached_property
    def token(self) -> str:
        return str(self.manage("create_token", "script")["token"])

    def manage(self, *arguments: object) -> dict[str, Any]:
        """What a command prints under --json."""
        command = [*MANAGE, *map(str, arguments), "--json"]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return dict(json.loads(done.stdout))


@contextmanager
def running_arena(home: Path, *command: str, **variables: str) -> Iterator[Stack]:
    """`serve`, or another command like it. SQLite, unless DATABASE_URL is among the variables."""
    port = free_port()
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "arena.settings",
        "ARENA_HOME": str(home),
        "DATABASE_URL": "",
        "REDIS_URL": "",
        **variables,
    }
    arguments = [*MANAGE, *(command or ["serve"]), "--port", str(port)]
    with (
        (home / "serve.log").open("w") as log,
        subprocess.Popen(arguments, env=environment, stdout=log, stderr=log) as process,
    ):
        stack = Stack(f"http://127.0.0.1:{port}", home, environment, process)
        try:
            while "Ctrl-C" not in stack.log:
                if process.poll() is not None:
                    raise RuntimeError(stack.log)
                time.sleep(0.05)
            stack.password = "".join(re.findall(r"password: (\S+)", stack.log))
            yield stack
        finally:
            process.send_signal(signal.SIGINT)
