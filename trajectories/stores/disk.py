"""Stored files in a folder, which several machines may mount."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from trajectories.stores import StoredFile


class Disk(FileSystemStorage):
    def _save(self, name: str, content: "File[Any]") -> str:
        """On the disk before a row can name it, so that a power cut leaves no row without it."""
        draft = str(PurePosixPath(name).with_name(f"{uuid.uuid4().hex}.part"))
        path, draft_path = Path(self.path(name)), Path(self.path(draft))
        try:
            super()._save(draft, content)  # type: ignore[misc]
            flush(draft_path)
            draft_path.replace(path)
        finally:
            draft_path.unlink(missing_ok=True)
        flush(path.parent)
        return name

    def local_copy(self, name: str) -> Path:
        path = Path(self.path(name))
        path.stat()
        return path

    def address(self, name: str) -> str:
        return self.path(name)

    def contents(self, folder: str = "") -> Iterator[StoredFile]:
        return files_under(Path(self.location), folder)

    def check(self) -> None:
        Path(self.location).mkdir(exist_ok=True)
        with tempfile.TemporaryFile(dir=self.location, buffering=0) as probe:
            probe.write(b"room for more")


def files_under(root: Path, folder: str = "") -> Iterator[StoredFile]:
    """Named from the root. Links are followed, since a large folder may be on another disk."""
    for parent, _, names in os.walk(root / folder, followlinks=True):
        for name in names:
            with suppress(FileNotFoundError):  # deleted since the listing
                path = Path(parent, name)
                found = path.stat()
                yield StoredFile(path.relative_to(root).as_posix(), found.st_size, found.st_mtime)


def flush(path: Path) -> None:
    """Wait until a file's bytes, or a folder's names, are on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
