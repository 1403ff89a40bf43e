"""Which videos some files, folders and indexes stand for, and what their names say about them."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

import msgspec

from trajectories.imports.action_files import as_text
from trajectories.imports.failures import BadFile, unreadable
from trajectories.imports.limits import MAX_INDEX_BYTES

VIDEO_SUFFIXES = (
    ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".ts", ".mts", ".m2ts",
    ".flv", ".wmv", ".ogv", ".3gp", ".gif", ".mxf", ".y4m",
)  # fmt: skip
_SEED = re.compile(r"seed_(-?[0-9]{1,18})", re.IGNORECASE)
_RECORDER_NAME = re.compile(r"(.+-[^-]+)-([0-9]{8}-[0-9]{6})")


class _Index(msgspec.Struct):
    relpaths: list[str]
    basedir: str = ""


@dataclass(frozen=True)
class Found:
    """A video that exists, with the action file beside it if there is one."""

    video: Path
    actions: Path | None = None

    @property
    def seed(self) -> int | None:
        match = _SEED.fullmatch(self.video.stem)
        return int(match[1]) if match else None

    @property
    def stamp(self) -> tuple[str, datetime] | None:
        return recorder_stamp(self.video)


def recorder_stamp(video: Path) -> tuple[str, datetime] | None:
    """The session and the start time in a name like `<alias>-<session id>-<date>-<time>`."""
    match = _RECORDER_NAME.fullmatch(video.stem)
    try:
        return (match[1], datetime.strptime(match[2], "%Y%m%d-%H%M%S")) if match else None
    except ValueError:
        return None


def absolute(path: str) -> Path:
    # pathlib would follow links, whose names say who played, and would raise for `~nobody`.
    return Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111


def find_videos(paths: Iterable[str]) -> Iterator[Found | BadFile]:
    """Each video once, in the order given, and what should have been a video but is not."""
    seen = set()
    for path in map(absolute, paths):
        try:
            entries = list(_expand(path))
        except OSError as error:
            entries = [unreadable(path, error)]
        except BadFile as failure:
            entries = [failure]
        for entry in entries:
            key = entry.video if isinstance(entry, Found) else entry.path
            if key not in seen:
                seen.add(key)
                yield entry


def _expand(path: Path) -> Iterator[Found | BadFile]:
    if path.is_dir():
        entries = list(_in_folder(path))
        yield from entries or [BadFile(path, "holds no videos")]
    elif not path.is_file():
        yield BadFile(path, "is not an ordinary file" if path.exists() else "does not exist")
    elif path.suffix.lower() == ".json":
        yield from _in_index(path)
    elif path.suffix.lower() == ".jsonl":
        yield _video_beside(path)
    else:
        yield _with_actions(path)


def _in_folder(top: Path) -> Iterator[Found | BadFile]:
    errors: list[OSError] = []
    visited = set()
    for folder, subfolders, names in os.walk(top, onerror=errors.append, followlinks=True):
        # Large sets are often linked together from several disks; a link can also lead back up.
        if (real := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        files = [Path(folder, name) for name in sorted(names) if not name.startswith(".")]
        videos = [path for path in files if path.suffix.lower() in VIDEO_SUFFIXES]
        stems = {video.stem for video in videos}
        for video in videos:
            yield from _expand(video)
        for path in files:
            if path.suffix == ".jsonl" and path.stem not in stems:
                yield BadFile(path, "has no video of the same name beside it")
    for error in errors:
        yield unreadable(Path(error.filename), error)


def _with_actions(video: Path) -> Found:
    actions = video.with_suffix(".jsonl")
    return Found(video, actions if actions.is_file() else None)


def _video_beside(actions: Path) -> Found | BadFile:
    for video in map(actions.with_suffix, VIDEO_SUFFIXES):
        if video.is_file():
            return Found(video, actions)
    return BadFile(actions, "has no video of the same name beside it")


def _in_index(path: Path) -> Iterator[Found | BadFile]:
    """The listed files under a local `basedir`, or near the index. Nothing is downloaded."""
    index = read_index(path)
    roots = [path.parent]
    if index.basedir and "://" not in index.basedir:
        roots.insert(0, path.parent / index.basedir)
    for entry in index.relpaths:
        listed = PurePosixPath(entry.strip().replace("\\", "/").removesuffix(".jsonl"))
        if listed.is_absolute() or ".." in listed.parts or not listed.name:
            yield BadFile(path / entry[:200].strip("/"), "leads out of the index's folder")
            continue
        if listed.suffix.lower() not in VIDEO_SUFFIXES:
            listed = listed.with_name(f"{listed.name}.mp4")
        # Download scripts keep all of the listed folders, some of them, or none.
        places = [
            root.joinpath(*listed.parts[depth:])
            for root in roots
            for depth in range(len(listed.parts))
        ]
        video = next(filter(os.path.isfile, places), None)
        yield _with_actions(video) if video else BadFile(places[0], "is listed but not downloaded")


def read_index(path: Path) -> _Index:
    if path.stat().st_size > MAX_INDEX_BYTES:
        raise BadFile(path, f"is over the limit of {MAX_INDEX_BYTES >> 20} MB for an index")
    with path.open("rb") as file, as_text(file) as text:
        try:
            index = msgspec.json.decode(text.read(), type=_Index)
        except (msgspec.DecodeError, RecursionError) as error:
            raise BadFile(path, f"is not an index of `basedir` and `relpaths`: {error}") from None
    if not index.relpaths:
        raise BadFile(path, "lists no files")
    return index
