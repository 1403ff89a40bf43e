"""What is wrong with one file, so that an import can report it and go on with the rest."""

from pathlib import Path

from worlds.errors import UserError


class BadFile(UserError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(path, reason)
        self.path, self.reason = path, reason

    def __str__(self) -> str:
        return printable(f"{self.path}: {self.reason}")


class AlreadyImported(BadFile):
    """Skipped like a bad file, but no mistake."""

    def __init__(self, path: Path, episode: int) -> None:
        super().__init__(path, f"is already imported, as episode {episode}")
        self.episode = episode


def unreadable(path: Path, error: OSError) -> BadFile:
    return BadFile(path, f"cannot be read: {error.strerror}")


def printable(text: str) -> str:
    """A file's name may hold line breaks, terminal codes and bytes that are no text."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
