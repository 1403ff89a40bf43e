"""The frames of a demonstration, read from its own files, with the cursor that they leave out."""

from collections.abc import Generator, Sequence
from pathlib import Path
from typing import TypedDict

import numpy as np
from PIL import Image, ImageDraw

from trajectories.imports.action_files import Recording, read_action_file
from trajectories.imports.decoding import decode_video
from trajectories.imports.failures import BadFile
from worlds.tasks import VIDEO_SIZE

RECORDER_HEIGHT = 720  # the screen that the cursor's position refers to
_ARROW = [(0, 0), (0, 13), (3, 10), (5, 15), (8, 14), (6, 9), (10, 9)]
_ARROW_SIDE = 16
_MOVED = "Import the folder again from where it is now"


class Part(TypedDict):
    """One file of a demonstration, as `Episode.parts` records it."""

    path: str
    actions_path: str
    digest: str
    bytes: int
    steps: int
    size: list[int]  # width, height
    resample: bool


def recorded_frames(
    parts: Sequence[Part], size: tuple[int, int] = VIDEO_SIZE
) -> Generator[np.ndarray, None, None]:
    """One uint8 frame [height, width, 3] for each step, in a reused buffer."""
    zoom = np.divide(size, VIDEO_SIZE)
    arrow = _arrow(zoom)
    for part in parts:
        cursors = _unchanged_recording(part).cursors()
        shown = np.multiply(part["size"], np.divide(VIDEO_SIZE, part["size"]).min())
        margin = (VIDEO_SIZE - shown) / 2
        path = Path(part["path"])
        frames = decode_video(path, size, steps=part["steps"], resample=part["resample"])
        for frame, cursor in zip(frames, cursors, strict=True):
            if cursor is not None:
                x, y = (np.multiply(cursor, shown[1] / RECORDER_HEIGHT) + margin) * zoom
                _blend(frame, arrow, int(x), int(y))
            yield frame


def _unchanged_recording(part: Part) -> Recording:
    video, actions = Path(part["path"]), Path(part["actions_path"])
    for path in (video, actions):
        if not path.is_file():
            raise BadFile(path, f"is no longer there. {_MOVED}")
    if video.stat().st_size != part["bytes"]:
        raise BadFile(video, "has changed since it was imported")
    recording = read_action_file(actions)
    if not isinstance(recording, Recording) or len(recording.lines) != part["steps"]:
        raise BadFile(actions, "has changed since it was imported")
    return recording


def _arrow(zoom: np.ndarray) -> np.ndarray:
    """The cursor as RGBA [height, width, 4], at the frame's scale."""
    image = Image.new("RGBA", (_ARROW_SIDE, _ARROW_SIDE))
    ImageDraw.Draw(image).polygon(_ARROW, fill="white", outline="black")
    width, height = np.ceil(zoom * _ARROW_SIDE).astype(int)
    return np.asarray(image.resize((width, height), Image.Resampling.BOX), np.float32)


def _blend(frame: np.ndarray, sprite: np.ndarray, x: int, y: int) -> None:
    visible = sprite[max(-y, 0) :, max(-x, 0) :]
    under = frame[max(y, 0) :, max(x, 0) :][: visible.shape[0], : visible.shape[1]]
    visible = visible[: under.shape[0], : under.shape[1]]
    opacity = visible[..., 3:] / 255
    under[:] = under * (1 - opacity) + visible[..., :3] * opacity
