"""What the rating benchmarks share: a study, its web server, and raters who speak HTTP to it.

Import this module's functions freely, but call them inside `scratch_arena`.
"""

import http.client
import json
import os
import random
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import psutil

from benchmarks.servers import call, free_port

if TYPE_CHECKING:
    from raters.models import Study

CSRF = "b" * 32  # any secret will do, if the cookie and the header agree
FAILURES = (OSError, RuntimeError, http.client.HTTPException)  # of a request


def make_study(policies: int, seeds: int, opinions: int, filmed_seed: int = 1) -> "Study":
    """Every episode has the video of one real FindCave rollout."""
    from raters.studies import create_study
    from trajectories.footage import ensure_video
    from trajectories.models import Episode, Policy
    from trajectories.rollouts import play_batch

    real = play_batch("FindCave", ["teacher"], [filmed_seed]).episodes.get()
    ensure_video(real)
    players = Policy.objects.bulk_create(
        Policy(name=f"agent-{number}", world="voxel") for number in range(policies)
    )
    same = {"task": real.task, "world": "voxel", "steps": real.steps, "video": real.video.name}
    Episode.objects.bulk_create(
        Episode(policy=player, seed=seed, **same) for player in players for seed in range(seeds)
    )
    names = [player.name for player in players]
    return create_study("benchmark", "FindCave", names, opinions=opinions)


def sign_in(study: "Study", name: str) -> str:
    """A new account's session, enrolled in the study. Accounts cost more to serve than guests."""
    from django.contrib.auth.models import User
    from django.test import Client

    from raters.enrolling import walk_in
    from raters.models import Rater

    client, user = Client(), User.objects.create_user(name)
    client.force_login(user)
    walk_in(study, Rater.objects.create(user=user))
    return client.cookies["sessionid"].value


@contextmanager
def serving(command: Sequence[str], port: int, **options: Any) -> Iterator[psutil.Process]:
    """A server's process, once it listens on this port of loopback."""
    with subprocess.Popen(command, **options) as server:
        try:
            while True:
                if server.poll() is not None:
                    raise RuntimeError(f"{command[0]} ended before it listened.")
                with (
                    suppress(ConnectionRefusedError),
                    socket.create_connection(("127.0.0.1", port)),
                ):
                    break
                time.sleep(0.2)
            yield psutil.Process(server.pid)
        finally:
            server.terminate()


@contextmanager
def web_server(**variables: str) -> Iterator[tuple[int, psutil.Process]]:
    """The product's own web server, as `serve` starts it: its port and its process."""
    port = free_port()
    command = [sys.executable, "-m", "gunicorn", "--config", "python:arena.webserver"]
    with serving(
        [*command, "--bind", f"127.0.0.1:{port}"], port, env=os.environ | variables
    ) as process:
        yield port, process


def family_cpu_seconds(process: psutil.Process) -> float:
    """Of a running process and all its children, those that have ended included."""
    seconds = 0.0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(member.cpu_times()[:4])
    return seconds


class ScriptedRater:
    """Does what the rating page does, and answers at random."""

    def __init__(self, port: int, study: "Study", session: str) -> None:
        self._port, self._path = port, f"/rate/{study.key}/turn/"
        self.headers = {"Cookie": f"sessionid={session}; csrftoken={CSRF}", "X-CSRFToken": CSRF}
        self._rng = random.Random(session)
        self.given: dict[str, str] = {}  # each answer's token, and its choice
        self.acknowledged: list[str] = []
        self.exchange([])

    def answer(self) -> None:
        """After a request that failed, this sends the same answer again."""
        token = self._pairs[0]["token"]
        self.given.setdefault(token, self._rng.choice(("left", "right", "tie")))
        self.acknowledged += self.exchange([token])

    @property
    def videos(self) -> list[str]:
        """The addresses of the newest pair's."""
        return [self._pairs[-1][side]["url"] for side in ("left", "right")]

    def preload(self, span: str) -> int:
        """Fetch this Range of both, and say how many bytes that was."""
        headers = self.headers | {"Range": span}
        return sum(len(call(self._port, url, headers)) for url in self.videos)

    def exchange(self, tokens: list[str]) -> list[str]:
        """Send the answers with these tokens, and return those that the server says it has."""
        answers = [{"token": token, "choice": self.given[token], "watched": 10} for token in tokens]
        turn = json.loads(call(self._port, self._path, self.headers, {"answers": answers}))
        self._pairs = turn["pairs"]
        return [one["token"] for one in turn["receipts"] if one["status"] == "stored"]
