"""Lessons on disk. They are read as they are needed, so they need not fit in memory."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from agent.manifest import Manifest
from training.algorithms.demonstrations import Demonstration
from training.algorithms.lessons import LESSON, lessons_of
from worlds.tasks import AGENT_SIZE

_FRAME = np.dtype((np.uint8, (*AGENT_SIZE[::-1], 3)))


class Shelf:
    """Lessons come in lots. One counts once it is whole, so a killed run finds the earlier ones."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._folder, self._manifest, self._index = folder, manifest, folder / "lots.json"
        # The numbers of rows and frames, up to the end of each lot.
        self.ends: list[list[int]] = (
            json.loads(self._index.read_text()) if self._index.exists() else []
        )

    @property
    def rows(self) -> np.ndarray:
        return np.memmap(self._folder / "rows", LESSON, "r", shape=self.ends[-1][0]).view(
            np.ndarray
        )

    def frames(self, places: np.ndarray) -> np.ndarray:
        """uint8 [places, height, width, 3]. A memory map would read ahead, and mostly in vain."""
        frames = np.empty(len(places), _FRAME)
        with (self._folder / "frames").open("rb", buffering=0) as film:
            for frame, place in zip(frames, places.tolist(), strict=True):
                os.preadv(film.fileno(), [frame.data], place * _FRAME.itemsize)
        return frames

    def add(self, demonstrations: Iterable[Demonstration]) -> None:
        rows, frames = self.ends[-1] if self.ends else (0, 0)
        with (
            (self._folder / "rows").open("ab") as book,
            (self._folder / "frames").open("ab") as film,
        ):
            book.truncate(rows * LESSON.itemsize)
            film.truncate(frames * _FRAME.itemsize)
            for shown in demonstrations:
                lessons, pictures = lessons_of(shown, self._manifest)
                lessons["frame"] += frames
                lessons["earlier_frame"] += frames
                book.write(lessons.data)
                film.writelines(picture.data for picture in pictures)
                rows, frames = rows + len(lessons), frames + len(pictures)
        self.ends.append([rows, frames])
        draft = self._index.with_suffix(".draft")
        draft.write_text(json.dumps(self.ends))
        draft.replace(self._index)
