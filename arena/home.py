"""The data folder, and the secret key that is generated in it."""

import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

SOURCE = Path(__file__).resolve().parents[1]


def default_home() -> Path:
    """`data/` in a checkout; the user's data folder for an installed package."""
    checkout = (SOURCE / "manage.py").exists()
    return SOURCE / "data" if checkout else platformdirs.user_data_path("basalt-arena")


def stored_secret(home: Path) -> str:
    """The same key for every process, even if several start at once on an empty folder."""
    path = home / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()
