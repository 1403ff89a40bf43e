"""Reading other people's video files with ffmpeg, which is allowed to open that one file only."""

import re
import subprocess
import tempfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import IO, Any

import ffmpeg
import numpy as np

from trajectories.imports.failures import BadFile
from trajectories.imports.limits import (
    MAX_FRAME_RATE,
    MAX_FRAME_SIDE,
    MAX_MINUTES,
    MAX_STEPS,
    TOO_LONG,
)
from trajectories.video import ffmpeg_path
from worlds.tasks import STEPS_PER_SECOND, VIDEO_SIZE

# ffmpeg goes by content, not by name. Playlists, manifests and image sequences name other files
# and addresses, so only containers that hold their own frames may be opened.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,mxf,nut,ivf,yuv4mpegpipe"
_PACKET = re.compile(rb"0, *(-?\d+), *(-?\d+), *(\d+), *\d+, \w+(?:, F=0x(\w+))?")
_HIDDEN_BY_EDIT = 0x4  # the flag on a packet that a lossless trim left in the file
_CAUSES = {
    "matches no streams": "holds no video, only sound or data",
    "moov atom not found": "is cut short or is no video: it has no index",
    "ended prematurely|corrupt input packet|partial file": "is cut short or damaged",
    "exceeds specified max pixel": f"has frames over the limit of {MAX_FRAME_SIDE:,} pixels a side",
    "Permission denied": "cannot be read: Permission denied",
    "No such file": "is missing",
    "corrupt decoded|[Ee]rror while decoding|Decoding error|Error submitting packet": "is damaged",
}
_NOT_VIDEO = "is not a video in a common container (MP4, MOV, MKV, WebM, AVI, MPEG, FLV, WMV, GIF)"


@dataclass(frozen=True)
class Extent:
    frames: int
    seconds: float
    size: tuple[int, int]  # width, height


def measure_video(path: Path, *, by_its_end: bool = False) -> Extent:
    """Count frames without decoding. `by_its_end` reads one second and assumes a steady rate."""
    seek = {"sseof": -1, "copyts": None, "start_at_zero": None} if by_its_end else {}
    listing = _source(path, **seek).output("pipe:", format="framecrc", codec="copy")
    header: dict[bytes, str] = {}
    frames, first, end, duration, tick = 0, None, 0, 0, 0.0
    with _running(path, listing) as output:
        for line in output:
            if line.startswith(b"#"):
                name, _, value = line.partition(b":")
                header[name] = value.decode().strip()
                tick = float(Fraction(header.get(b"#tb 0", "0")))
            elif (packet := _PACKET.match(line)) and not int(
                packet[4] or "0", 16
            ) & _HIDDEN_BY_EDIT:
                shown, duration = max(int(packet[1]), int(packet[2])), int(packet[3])
                first = shown if first is None else min(first, shown)
                frames, end = frames + 1, max(end, shown + duration)
                if (end - first) * tick > MAX_MINUTES * 60 + 1:
                    raise BadFile(path, TOO_LONG)
                if frames > MAX_FRAME_RATE * ((end - first) * tick + 1):
                    raise BadFile(path, f"has over {MAX_FRAME_RATE} frames a second, the limit")
    if first is None:
        raise BadFile(path, "is cut short or holds no frames")
    width, height = map(int, header[b"#dimensions 0"].split("x"))
    if max(width, height) > MAX_FRAME_SIDE:
        raise BadFile(path, f"is {width}x{height}, over the limit of {MAX_FRAME_SIDE:,} a side")
    if by_its_end:
        return Extent(round(end / max(duration, 1)), end * tick, (width, height))
    return Extent(frames, (end - first) * tick, (width, height))


def decode_video(
    path: Path,
    size: tuple[int, int] = VIDEO_SIZE,
    *,
    steps: int | None = None,
    resample: bool = True,
    start: float = 0.0,  # seconds
) -> Generator[np.ndarray, None, None]:
    """Upright uint8 frames [height, width, 3] in one reused buffer, between black bars if need be.

    They are 20 a second with `resample`, else the file's own. `steps` asks for exactly so many.
    """
    width, height = VIDEO_SIZE
    stream = _source(path, ss=start) if start else _source(path)
    if resample:
        stream = stream.filter("setpts", "PTS-STARTPTS")
        stream = stream.filter("fps", STEPS_PER_SECOND, eof_action="pass")
    fitted = f"max(1,round(min({width},{height}*dar)))", f"max(1,round(min({height},{width}/dar)))"
    stream = stream.filter("scale", *fitted, flags="bicubic").filter("format", "rgb24")
    stream = stream.filter("pad", width, height, -1, -1)
    if size != VIDEO_SIZE:
        stream = stream.filter("scale", *size, flags="area")
    wanted = MAX_STEPS + 1 if steps is None else steps
    command = stream.output(
        "pipe:", format="rawvideo", pix_fmt="rgb24", vframes=wanted, fps_mode="passthrough"
    )
    frame, count = np.empty((size[1], size[0], 3), np.uint8), 0
    with _running(path, command) as output:
        while output.readinto(frame) == frame.nbytes:  # type: ignore[attr-defined]
            count += 1
            if count > MAX_STEPS:
                raise BadFile(path, TOO_LONG)
            yield frame
    if count < (steps or 1):
        raise BadFile(path, f"gave {count:,} frames where {steps or 1:,} were expected")


def _source(path: Path, **options: Any) -> Any:
    return ffmpeg.input(
        f"file:{path}",
        protocol_whitelist="file",
        format_whitelist=_CONTAINERS,
        max_pixels=MAX_FRAME_SIDE**2,
        threads=1,  # files are decoded side by side, one to a core
        **options,
    )["V:0"]


@contextmanager
def _running(path: Path, command: Any) -> Iterator[IO[bytes]]:
    """ffmpeg's output. Its failure becomes a BadFile, and leaving early stops it."""
    arguments = command.compile([ffmpeg_path(), "-nostdin", "-xerror", "-loglevel", "error"])
    with tempfile.TemporaryFile() as log:
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=log) as process:
            assert process.stdout is not None
            try:
                yield process.stdout
            except BaseException:
                process.kill()
                raise
        log.seek(0)
        messages = log.read(2**16).decode(errors="replace").replace(str(path), "")
    # A cut Matroska file is the one failure after which ffmpeg still reports success.
    if process.returncode or "ended prematurely" in messages:
        causes = (cause for pattern, cause in _CAUSES.items() if re.search(pattern, messages))
        raise BadFile(path, next(causes, _NOT_VIDEO))
