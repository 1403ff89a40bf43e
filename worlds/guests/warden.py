"""Runs a command in a scratch folder, and leaves neither a process nor a file behind it.

It cleans up when the command ends or its own standard input closes, which also happens when the
process that started it is killed outright.
"""

import argparse
import ctypes
import os
import select
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_XVFB = ("Xvfb", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--own-display", action="store_true")
    parser.add_argument("--socket", type=int, required=True)
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    if sys.platform == "linux":
        # Java starts a session of its own and MineRL's watcher forks twice. Adopt them both.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="basalt-arena-"))
        stack.callback(_kill_descendants)
        if options.own_display:
            os.environ["DISPLAY"] = _start_display(stack)
        guest = subprocess.Popen(
            options.command, cwd=folder, stdin=subprocess.DEVNULL, pass_fds=[options.socket]
        )
        os.close(options.socket)
        while guest.poll() is None:
            if select.select([sys.stdin], [], [], 0.2)[0]:
                return


def _start_display(stack: ExitStack) -> str:
    """Xvfb picks a free number itself, so games that start together never share one."""
    server = subprocess.Popen([*_XVFB, "-displayfd", "1"], stdout=subprocess.PIPE, text=True)
    stack.callback(_stop_display, server)
    assert server.stdout is not None
    if sys.stdin in select.select([sys.stdin, server.stdout], [], [])[0]:
        sys.exit(1)
    if not (number := server.stdout.readline().strip()):
        sys.exit("Xvfb could not start.")
    return f":{number}"


def _stop_display(server: subprocess.Popen[str]) -> None:
    server.terminate()  # unlike a kill, this lets it remove its socket
    with suppress(subprocess.TimeoutExpired):
        server.wait(2)


def _kill_descendants() -> None:
    while left := psutil.Process().children(recursive=True):
        for process in left:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(left, timeout=1)


if __name__ == "__main__":
    main()
