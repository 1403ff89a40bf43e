"""From files to checked episodes that are ready to store. Nothing here writes anything."""

import hashlib
import os
from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from math import ceil
from pathlib import Path

import numpy as np

from trajectories.imports.action_files import (
    Recording,
    read_action_file,
    recorded_actions,
    recorded_events,
)
from trajectories.imports.decoding import Extent, decode_video, measure_video
from trajectories.imports.discovery import Found
from trajectories.imports.failures import BadFile, unreadable
from trajectories.imports.footage import Part, recorded_frames
from trajectories.imports.joining import Joined, Piece, ending_of, join_pieces
from trajectories.imports.limits import MAX_STEPS, TOO_LONG
from worlds.actions import BIT
from worlds.playthrough import Ending
from worlds.tasks import STEPS_PER_SECOND

_SAMPLE_BYTES = 2**16


@dataclass(frozen=True)
class Candidate:
    """One episode as its files hold it."""

    first: Found
    digest: str  # of the content, so that a moved or renamed copy is recognised
    recording: str
    steps: int  # without actions, an estimate until the video is decoded
    actions: np.ndarray | None = None
    ending: Ending | None = None
    incomplete: bool = False
    resample: bool = True
    parts: list[Part] = field(default_factory=list)  # of a demonstration
    events: np.ndarray | None = None

    def frames(self) -> Generator[np.ndarray, None, None]:
        if self.parts:
            return recorded_frames(self.parts)
        steps = None if self.actions is None else self.steps
        return decode_video(self.first.video, steps=steps, resample=self.resample)


@dataclass(frozen=True)
class _RecorderFile:
    found: Found
    part: Part
    recording: Recording


def read_session(
    files: Sequence[Found], absent: Collection[datetime] = (), max_steps: int | None = None
) -> list[Candidate | BadFile]:
    """The episodes in one video, or in one recorder session's files in time order."""
    results: list[Candidate | BadFile] = []
    lost = list(absent)

    def pieces() -> Iterator[Piece[_RecorderFile]]:
        for found in files:
            started = found.stamp[1] if found.stamp else datetime.min
            try:
                read = _read(found, max_steps)
            except (BadFile, OSError) as error:
                failure = error if isinstance(error, BadFile) else unreadable(found.video, error)
                results.append(failure)
                lost.append(started)
                continue
            if isinstance(read, Candidate):
                results.append(read)
            else:
                lines, escaped = read.recording.lines, read.recording.ends_with_escape
                yield Piece(read, started, lines[0].tick, len(lines), escaped)

    for joined in join_pieces(pieces(), lost, max_steps):
        results.append(_demonstration(joined))
    return results


def _read(found: Found, max_steps: int | None) -> Candidate | _RecorderFile:
    if not found.video.stat().st_size:
        raise BadFile(found.video, "is empty")
    if found.actions is None:
        steps = ceil(round(measure_video(found.video).seconds * STEPS_PER_SECOND, 3))
        digest = _digest(found.video)
        return Candidate(found, digest, digest, steps)
    content = read_action_file(found.actions)
    if isinstance(content, Recording):
        return _RecorderFile(found, _part(found, found.actions, len(content.lines)), content)
    steps = len(content)
    resample = _needs_resampling(found, measure_video(found.video), steps)
    ending = ending_of(steps, bool(content["keys"][-1] & BIT["ESC"]), max_steps)
    digest = _digest(found.video)
    return Candidate(found, digest, digest, steps, content, ending, resample=resample)


def _part(found: Found, actions: Path, steps: int) -> Part:
    """Reads only the two ends of the video, since a set of them can fill a disk."""
    try:
        extent = measure_video(found.video, by_its_end=True)
    except BadFile:
        extent = None  # the full reading names the cause, or copes with what cannot seek
    if extent is None or not _one_frame_a_step(extent.frames, steps):
        extent = measure_video(found.video)
    resample = _needs_resampling(found, extent, steps)
    size = found.video.stat().st_size
    with found.video.open("rb") as file:
        ends = file.read(_SAMPLE_BYTES)
        file.seek(-min(size, _SAMPLE_BYTES), os.SEEK_END)
        ends += file.read()
    identity = hashlib.sha256(f"{found.stamp} {size} {_digest(actions)}".encode() + ends)
    return Part(
        path=str(found.video),
        actions_path=str(actions),
        digest=identity.hexdigest(),
        bytes=size,
        steps=steps,
        size=list(extent.size),
        resample=resample,
    )


def _one_frame_a_step(frames: int, steps: int) -> bool:
    # A video may end with the view after the last action, which is dropped.
    return frames - steps in (0, 1)


def _needs_resampling(found: Found, extent: Extent, steps: int) -> bool:
    """Whether lines go with twentieths of a second, as after a change of rate, or with frames."""
    if _one_frame_a_step(extent.frames, steps):
        return False
    duration = extent.seconds * STEPS_PER_SECOND
    if abs(duration - extent.frames) >= 1 and -0.5 < duration - steps < 2:
        return True
    assert found.actions is not None
    counts = f"{extent.frames:,} frames, but {found.actions.name} has {steps:,} lines"
    raise BadFile(found.video, f"has {counts}, so they cannot be aligned")


def _demonstration(joined: Joined[_RecorderFile]) -> Candidate | BadFile:
    first, parts = joined.files[0].found, [file.part for file in joined.files]
    recordings = [file.recording for file in joined.files]
    actions = recorded_actions(recordings)
    if len(actions) > MAX_STEPS:
        return BadFile(first.video, f"starts an episode of {len(parts)} files that {TOO_LONG}")
    digest = hashlib.sha256(" ".join(part["digest"] for part in parts).encode()).hexdigest()
    session = first.stamp[0][-200:] if first.stamp else digest
    return Candidate(
        first,
        digest,
        session,
        len(actions),
        actions,
        joined.ending,
        joined.incomplete,
        parts=parts,
        events=recorded_events(recordings),
    )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
