"""Trouble that is no job's fault, and passes: a database that is away, a disk that is full."""

import errno
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection

DATABASE_ERRORS = (OperationalError, InterfaceError)
DISK_FULL = "The disk is full."
LOOK_AGAIN = 1.0  # seconds
MOST_RESERVED = 0.1  # of a disk, so that a small one is of any use


def outlast_outage() -> bool:
    """If the database has gone away, wait until it is back and say so."""
    if connection.in_atomic_block or (connection.connection and connection.is_usable()):
        return False
    while True:
        connection.close()
        with suppress(*DATABASE_ERRORS):
            connection.ensure_connection()
            return True
        time.sleep(LOOK_AGAIN)


def short_of_room() -> bool:
    """Whether more work here would eat into the room that is kept for judgments."""
    folders = (Path(settings.ARENA_HOME), Path(settings.MEDIA_ROOT), Path(tempfile.gettempdir()))
    return any(
        disk.free < min(settings.DISK_RESERVE_BYTES, disk.total * MOST_RESERVED)
        for disk in map(shutil.disk_usage, filter(Path.exists, folders))
    )


def is_full_disk(error: Exception) -> bool:
    """ffmpeg, safetensors and the databases say so only in words."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return True
    return any(words in str(error) for words in ("No space left on device", "or disk is full"))
