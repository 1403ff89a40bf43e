"""Where stored files live: a folder or an S3 bucket, each a Django storage with a little more."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol


class StoredFile(NamedTuple):
    name: str
    size: int  # bytes
    modified: float  # seconds since the epoch


class Store(Protocol):
    """What both add to Django's storage API. In both, a name shows a whole file or none."""

    def local_copy(self, name: str) -> Path: ...

    def address(self, name: str) -> str: ...

    def contents(self, folder: str = "") -> Iterator[StoredFile]: ...

    def check(self) -> None:
        """Raise OSError or UserError unless it can be used."""
