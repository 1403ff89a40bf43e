"""The pictures and clips that a run's report shows. Its result lists them, and refers by number."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from trajectories.files import scratch_file, stored
from trajectories.video import encoding

if TYPE_CHECKING:
    import numpy as np


class Exhibits(ExitStack):
    """Finish the run inside its block: if that fails, the files go too."""

    def __init__(self) -> None:
        super().__init__()
        self.listed: list[dict[str, str]] = []  # the result's `exhibits`

    def add_picture(self, frame: "np.ndarray", suffix: str = "jpg") -> int:
        from PIL import Image

        with scratch_file(f"picture.{suffix}") as path:
            Image.fromarray(frame).save(path, quality=85)
            return self._add(path)

    def add_clip(self, frames: Iterable["np.ndarray"]) -> int:
        with scratch_file("clip.mp4") as path:
            with encoding(path) as write:
                for frame in frames:
                    write(frame)
            return self._add(path)

    def _add(self, path: Path) -> int:
        self.listed.append({"file": self.enter_context(stored(path, "exhibits"))})
        return len(self.listed) - 1
