"""A worker's temporary files, which the next worker to start removes if this one is killed."""

import atexit
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

_PREFIX, _LOCK = "arena-worker-", "in-use"


def adopt_scratch_folder() -> None:
    """From now on, this process and its children make temporary files in a folder of their own."""
    for lock in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_LOCK}"):
        with suppress(OSError), FileLock(lock, blocking=False):  # held, or another user's
            shutil.rmtree(lock.parent)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
    # Locked under another name first, so that no other worker finds it unlocked.
    held = FileLock(folder / "starting")
    held.acquire()
    (folder / _LOCK).hardlink_to(held.lock_file)
    atexit.register(held.release)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    tempfile.tempdir = os.environ["TMPDIR"] = str(folder)
