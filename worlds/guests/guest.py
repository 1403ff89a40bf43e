"""A service in another interpreter. It is called with a deadline, and gets no second chance."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from worlds.guests import wire
from worlds.guests.crashes import Crashed

_WARDEN = Path(__file__).with_name("warden.py")
_SECRETS = ("ARENA_", "AWS_", "DATABASE_URL", "REDIS_URL")  # how their names start
_LOG_BYTES = 64_000
_CAUSE_LENGTH = 300


class Guest:
    """Runs the class `Service` of the file `service`. `name` starts every message about it."""

    def __init__(
        self,
        name: str,
        interpreter: Sequence[str],
        service: Path,
        *,
        environment: Mapping[str, str] | None = None,
        own_display: bool = False,
    ) -> None:
        self.name = name
        self.episodes = 0  # that it has finished
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._last_words = ""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_SECRETS)}
        self._link, theirs = socket.socketpair()
        self._wire = wire.Wire(self._link)
        with theirs:
            number = str(theirs.fileno())
            warden = [sys.executable, "-P", str(_WARDEN), "--socket", number]
            if own_display:
                warden.append("--own-display")
            self._warden = subprocess.Popen(
                [*warden, "--", *interpreter, "-u", wire.__file__, number, str(service)],
                stdin=subprocess.PIPE,
                stdout=self._log,
                stderr=self._log,
                env=inherited | dict(environment or {}),
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # so that it outlives a kill of our group, and cleans up
            )

    @property
    def alive(self) -> bool:
        return self._warden.poll() is None

    def call(self, method: str, seconds: float, /, **arguments: Any) -> Any:
        """The method's result. Any failure ends the guest and raises Crashed."""
        try:
            self._link.settimeout(seconds)
            self._wire.send({"method": method, "arguments": arguments})
            reply = self._wire.receive()
        except TimeoutError:
            self._fail(f"{self.name} hung: no answer to {method} within {seconds:g} s.")
        except (EOFError, ConnectionError):
            self._fail(f"{self.name} died during {method}.")
        if "error" in reply:
            self._fail(f"{self.name} failed in {method}: {reply['error'][:_CAUSE_LENGTH]}")
        return reply["result"]

    def log(self) -> str:
        """The end of what it and its children have printed."""
        if self._log.closed:
            return self._last_words
        size = os.fstat(self._log.fileno()).st_size
        tail = os.pread(self._log.fileno(), _LOG_BYTES, max(size - _LOG_BYTES, 0))
        return tail.decode(errors="replace").replace("\0", "")

    def close(self) -> None:
        """Returns once every process that it started is gone."""
        assert self._warden.stdin is not None
        self._warden.stdin.close()
        self._warden.wait()
        self._wire.close()
        self._last_words = self.log()
        self._log.close()

    def _fail(self, cause: str) -> NoReturn:
        self.close()
        raise Crashed(cause, self.log()) from None
