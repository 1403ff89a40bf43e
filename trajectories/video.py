"""The one way that frames become H.264, so that no file's make-up tells who played."""

import errno
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from worlds.errors import UserError
from worlds.tasks import STEPS_PER_SECOND, VIDEO_SIZE

if TYPE_CHECKING:
    import numpy as np

WriteFrame = Callable[["np.ndarray"], None]

_QUALITY = {"vcodec": "libx264", "preset": "superfast", "crf": 26}
_PLAYABLE = {
    "pix_fmt": "yuv420p",
    "colorspace": "smpte170m",  # what the conversion from RGB uses; untagged, browsers guess
    "g": STEPS_PER_SECOND,  # a key frame every second, for scrubbing
    "movflags": "+faststart",
}
# No tags, versions or x264 settings, and the same bytes for the same frames.
_BLIND = {
    "map_metadata": -1,
    "fflags": "+bitexact",
    "flags:v": "+bitexact",
    "threads": 1,
    "bsf:v": "filter_units=remove_types=6",
}
# An ffmpeg before 5.1, such as Ubuntu 22.04's, has no -fps_mode, and some builds have no x264.
_TRIAL = "-nostdin -f lavfi -i color=s=16x16:d=0.04 -fps_mode passthrough -c:v libx264 -f null -"


@cache
def ffmpeg_path() -> str:
    """The system's ffmpeg if it will do, or else the one that came with the package."""
    import imageio_ffmpeg

    system = shutil.which("ffmpeg")
    if system and subprocess.run([system, *_TRIAL.split()], capture_output=True).returncode == 0:
        return system
    return imageio_ffmpeg.get_ffmpeg_exe()


@contextmanager
def encoding(path: Path) -> Iterator[WriteFrame]:
    """A function that takes uint8 frames [360, 640, 3]. On any failure no file is left."""
    import ffmpeg

    width, height = VIDEO_SIZE
    frames = ffmpeg.input(
        "pipe:", format="rawvideo", pix_fmt="rgb24", s=f"{width}x{height}", r=STEPS_PER_SECOND
    )
    command = frames.output(f"file:{path}", format="mp4", **_QUALITY, **_PLAYABLE, **_BLIND)
    # Without -xerror, ffmpeg reports success when the disk fills as it writes the file's end.
    options = ["-y", "-xerror", "-v", "error", "-filter_threads", "1"]
    arguments = command.compile([ffmpeg_path(), *options])
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(arguments, stdin=subprocess.PIPE, stderr=log)
        pipe = process.stdin
        assert pipe is not None

        def write(frame: "np.ndarray") -> None:
            if frame.shape != (height, width, 3) or frame.dtype != "uint8":
                raise ValueError(f"Cannot encode a {frame.dtype} frame of shape {frame.shape}.")
            pipe.write(frame.ravel().data)

        try:
            # A broken pipe means that ffmpeg has stopped, and its log says why.
            with suppress(BrokenPipeError), pipe:
                yield write
            if process.wait():
                log.seek(0)
                said = log.read(500).decode(errors="replace").splitlines()
                cause = said[0] if said else f"ffmpeg ended with status {process.returncode}"
                if path.exists() and not shutil.disk_usage(path).free:
                    cause = os.strerror(errno.ENOSPC)  # its log may have had no room either
                raise UserError(f"The video could not be encoded: {cause}")
        except BaseException:
            process.kill()
            process.wait()
            path.unlink(missing_ok=True)
            raise
