"""Files in storage, which may be a bucket: written whole first, recorded afterwards."""

import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models.fields.files import FieldFile

from jobs.outages import DATABASE_ERRORS
from trajectories.stores import Store

store = cast(Store, default_storage)


def local_copy(file: FieldFile | str) -> Path:
    """A stored file on this machine, to be read soon and never changed. Or FileNotFoundError."""
    if not file:
        raise FileNotFoundError("No file is stored.")
    return store.local_copy(str(file))


def address(file: FieldFile | str) -> str:
    """Where a stored file is, for an operator: a path, or an s3:// URL."""
    return store.address(str(file))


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
    except DATABASE_ERRORS:
        raise  # the commit may have gone through, and only its reply been lost
    except BaseException:
        default_storage.delete(name)
        raise
