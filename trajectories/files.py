"""Putting files into storage: written whole first, recorded afterwards."""

import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage


@contextmanager
def scratch_file(name: str) -> Iterator[Path]:
    """A path to write to, which is gone afterwards."""
    with tempfile.TemporaryDirectory(prefix="arena-") as folder:
        yield Path(folder, name)


@contextmanager
def stored(path: Path, folder: str) -> Iterator[str]:
    """Copy a file into storage and give its name, to be recorded. If that fails, so goes the copy.

    The name is random: it says nothing to a rater, and no two attempts at a job can share one.
    """
    token = uuid.uuid4().hex
    name = f"{folder}/{token[:2]}/{token}{path.suffix}"
    try:
        with path.open("rb") as file:
            name = default_storage.save(name, File(file))
        yield name
    except BaseException:
        default_storage.delete(name)
        raise
