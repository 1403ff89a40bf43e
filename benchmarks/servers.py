"""Throwaway servers on loopback, for benchmarks and tests: PostgreSQL, Redis and the product."""

import http.client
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
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil
import psycopg2

MANAGE = [sys.executable, str(Path(__file__).resolve().parents[1] / "manage.py")]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def call(port: int, path: str, headers: dict[str, str], body: object = None) -> bytes:
    """A GET, or with a body a POST of it as JSON, on a connection of its own."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        if body is None:
            connection.request("GET", path, headers=headers)
        else:
            as_json = headers | {"Content-Type": "application/json"}
            connection.request("POST", path, json.dumps(body).encode(), as_json)
        response = connection.getresponse()
        if response.status >= 300:
            raise RuntimeError(f"{path}: {response.status} {response.read()[:300]!r}")
        return response.read()
    finally:
        connection.close()


def postgres_programs() -> Path | None:
    """The folder of initdb, postgres and psql, which Debian keeps off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib").glob("postgresql/*/bin/initdb"), default=""
    )
    return Path(found).resolve().parent if found else None


@dataclass(frozen=True)
class Postgres:
    port: int
    control: Callable[..., object]  # pg_ctl, as in control("stop"), or control("stop", "immediate")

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
def postgres_server(*, durable: bool = True, connections: int = 200) -> Iterator[Postgres]:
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

        def control(action: str, mode: str = "fast") -> None:
            options = f"-h 127.0.0.1 -p {port} -k {folder} -N {connections}{' -F' * (not durable)}"
            run("pg_ctl", "-l", f"{folder}/log", "-o", options, "-m", mode, action)

        run("initdb", "-U", "arena", "-A", "trust", "-E", "UTF8", "--locale", "C", "--no-sync")
        control("start")
        try:
            yield Postgres(port, control)
        finally:
            control("stop")


class Redis:
    """It saves nothing, so each start is with empty queues."""

    def __init__(self) -> None:
        self._port = free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"
        self.start()

    def start(self) -> None:
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self._port), "--save", ""]
        self._server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert any("Ready to accept" in line for line in self._server.stdout or ())

    def close(self) -> None:
        self._server.kill()
        self._server.communicate()


@contextmanager
def redis_server() -> Iterator[str]:
    with closing(Redis()) as server:
        yield server.url


def alive(processes: Iterable[psutil.Process]) -> list[psutil.Process]:
    living = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living


@dataclass
class Stack:
    """A running `serve`, whose operator is named operator."""

    url: str
    home: Path
    environment: dict[str, str]
    process: subprocess.Popen[bytes]
    log_path: Path
    password: str = ""

    @property
    def port(self) -> int:
        return int(self.url.rpartition(":")[2])

    @property
    def database_url(self) -> str:
        return self.environment["DATABASE_URL"] or f"sqlite:///{self.home / 'arena.sqlite3'}"

    @property
    def log(self) -> str:
        return self.log_path.read_text()

    @cached_property
    def token(self) -> str:
        return str(self.manage("create_token", "script")["token"])

    def family(self, *words: str) -> list[psutil.Process]:
        """The processes that it has started, or those with all these among their arguments."""
        found = []
        for process in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if set(words) <= set(process.cmdline()):
                    found.append(process)
        return alive(found)

    def api(self, path: str, body: object = None) -> Any:
        """A GET, or with a body a POST, as the operator."""
        headers = {"Authorization": f"Bearer {self.token}"}
        return json.loads(call(self.port, f"/api/{path}", headers, body))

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
        "ARENA_STORAGE": "",
        **variables,
    }
    arguments = [*MANAGE, *(command or ["serve"]), "--port", str(port)]
    with (
        tempfile.NamedTemporaryFile("a", prefix="arena-serve-") as log,  # its own disk may be full
        subprocess.Popen(arguments, env=environment, stdout=log, stderr=log) as process,
    ):
        stack = Stack(f"http://127.0.0.1:{port}", home, environment, process, Path(log.name))
        try:
            while "Ctrl-C" not in stack.log:
                if process.poll() is not None:
                    raise RuntimeError(stack.log)
                time.sleep(0.05)
            stack.password = "".join(re.findall(r"password: (\S+)", stack.log))
            yield stack
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()
            stack.log_path = Path(shutil.copy(log.name, home / "serve.log"))
