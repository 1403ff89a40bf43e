"""Stored files in an S3 bucket, with the latest used kept in each machine's data folder.

No address in the bucket ever reaches a browser. A video's key is the same for every rater and
every pair, so it would show which episodes recur.
"""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.files import File
from django.utils._os import safe_join
from storages.backends.s3 import S3Storage

from trajectories.stores import StoredFile
from trajectories.stores.disk import files_under
from worlds.errors import UserError

IN_USE_SECONDS = 600  # a copy handed out this lately may not have been opened yet


class Bucket(S3Storage):
    def __init__(self, **options: Any) -> None:
        patience = Config(
            connect_timeout=5,
            read_timeout=30,
            retries={"mode": "standard"},
            # Many S3-compatible servers refuse the checksums that only AWS asks for.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        super().__init__(client_config=patience, max_memory_size=2**23, **options)

    @property
    def _root(self) -> str:
        """With its slash, or keys that may list only `folder/*` are refused."""
        return f"{self.location}/" if self.location else ""

    def local_copy(self, name: str) -> Path:
        """Stored files never change, so a copy is never stale."""
        path = _cached(name)
        with suppress(FileNotFoundError):
            os.utime(path)
            return path
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._explained(name):  # it downloads under another name, and then renames
            self.bucket.download_file(self._normalize_name(name), str(path))
        _trim_cache()
        return path

    def address(self, name: str) -> str:
        return f"s3://{self.bucket_name}/{self._normalize_name(name)}"

    def contents(self, folder: str = "") -> Iterator[StoredFile]:
        root = self._root
        with self._explained():
            for found in self.bucket.objects.filter(Prefix=f"{root}{folder}/" if folder else root):
                if not found.key.endswith("/"):  # some tools mark a folder with an empty object
                    name = found.key.removeprefix(root)
                    yield StoredFile(name, found.size, found.last_modified.timestamp())

    def check(self) -> None:
        with self._explained():
            list(self.bucket.objects.filter(Prefix=self._root, MaxKeys=1).limit(1))

    def _save(self, name: str, content: "File[Any]") -> str:
        with self._explained():
            return str(super()._save(name, content))

    def _open(self, name: str, mode: str = "rb") -> "File[Any]":
        with self._explained(name):
            # The download would otherwise wait for the first read, and fail there unexplained.
            return super()._open(name, mode).open()

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with self._explained():
            return super().listdir(name)

    def exists(self, name: str) -> bool:
        with self._explained():
            return bool(super().exists(name))

    def delete(self, name: str) -> None:
        with self._explained():
            super().delete(name)
        if _cached(name).is_file():
            _cached(name).unlink(missing_ok=True)

    @contextmanager
    def _explained(self, sought: str = "") -> Iterator[None]:
        try:
            yield
        except (Boto3Error, BotoCoreError, ClientError) as error:
            if sought and isinstance(error, ClientError) and _status(error) == 404:
                raise FileNotFoundError(errno.ENOENT, "Not in the bucket", sought) from error
            raise UserError(f"Cannot use the bucket {self.bucket_name!r}: {error}") from error


def _status(error: ClientError) -> int:
    return int(error.response["ResponseMetadata"]["HTTPStatusCode"])


def _cached(name: str) -> Path:
    return Path(safe_join(settings.CACHE_ROOT, name))


def _trim_cache() -> None:
    """Drop the copies that were used longest ago, until the rest fit."""
    copies = sorted(files_under(settings.CACHE_ROOT), key=lambda copy: copy.modified)
    excess = sum(copy.size for copy in copies) - settings.CACHE_BYTES
    for copy in copies:
        if excess <= 0 or time.time() - copy.modified < IN_USE_SECONDS:
            return
        _cached(copy.name).unlink(missing_ok=True)
        excess -= copy.size
