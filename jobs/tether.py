"""Child processes that stop when their parent does, even if it is killed outright.

The child holds the reading end of a pipe from its parent, and stops its whole process group when
that closes. Unlike a parent-death signal, this works on macOS too.
"""

import os
import runpy
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

GRACE_SECONDS = 3


def start(module: str, *arguments: str, **environment: str) -> subprocess.Popen[bytes]:
    """Like `python -m module arguments`."""
    paths = filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "jobs.tether", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,  # the parent's may be a --json object
        env={**os.environ, "PYTHONPATH": os.pathsep.join(paths), **environment},
        # Ctrl-C is for the parent to pass on. Linux would ignore niceness across sessions.
        process_group=0,
    )


def stop(children: Iterable[subprocess.Popen[bytes]]) -> None:
    """Return once they, and whatever they started, are gone."""
    children = list(children)
    for child in children:
        assert child.stdin is not None
        child.stdin.close()
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.wait(GRACE_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


def _stop_with_parent() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
