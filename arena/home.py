"""The data folder, the secret key that is generated in it, and where stored files go."""

import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

SOURCE = Path(__file__).resolve().parents[1]


def default_home() -> Path:
    """`data/` in a checkout; the user's data folder for an installed package."""
    checkout = (SOURCE / "manage.py").exists()
    return SOURCE / "data" if checkout else platformdirs.user_data_path("basalt-arena")


def file_storage(url: str) -> dict[str, Any]:
    """Django's setting for `s3://bucket/folder`, or without a URL for the data folder."""
    if not url:
        return {"BACKEND": "trajectories.stores.disk.Disk"}
    bucket, _, folder = url.removeprefix("s3://").partition("/")
    if not url.startswith("s3://") or not bucket:
        raise SystemExit("ARENA_STORAGE must be empty, or written as s3://bucket/folder.")
    options = {"bucket_name": bucket, "location": folder.strip("/")}
    return {"BACKEND": "trajectories.stores.bucket.Bucket", "OPTIONS": options}


def stored_secret(home: Path) -> str:
    """The same key for every process, even if several start at once on an empty folder."""
    path = home / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()
