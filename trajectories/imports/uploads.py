"""An episode sent by a browser or an agent: checked at once, then kept until a worker has it."""

import time
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.text import slugify

from trajectories.files import local_copy, store
from trajectories.imports.discovery import VIDEO_SUFFIXES
from trajectories.imports.failures import BadFile
from trajectories.imports.planning import plan_import
from trajectories.imports.request import ImportRequest
from trajectories.stores import StoredFile

FOLDER = "uploads"
KEPT_SECONDS = 7 * 24 * 3600  # so that a cancelled import can be run again


def stage_upload(
    request: ImportRequest, video: "File[Any]", actions: "File[Any] | None"
) -> ImportRequest:
    """The request with the stored name as its one path. A bad upload is refused and not kept."""
    _forget_old_uploads()
    # The name may hold the seed, but it must not make the file count as an index.
    sent = Path(video.name or "")
    suffix = sent.suffix if sent.suffix.lower() in VIDEO_SUFFIXES else ".mp4"
    stem = f"{FOLDER}/{uuid.uuid4().hex}/{slugify(sent.stem)[:100] or 'upload'}"
    request = replace(request, paths=[stem + suffix], copy=True)
    try:
        default_storage.save(stem + suffix, video)
        if actions:
            default_storage.save(f"{stem}.jsonl", actions)
        units, failures = plan_import(fetch_upload(request))
        for item in failures or units[0].read():
            if isinstance(item, BadFile):
                culprit = actions if actions and item.path.suffix == ".jsonl" else video
                raise BadFile(Path(culprit.name or ""), item.reason)
    except BaseException:
        discard_upload(request)
        raise
    return request


def fetch_upload(request: ImportRequest) -> ImportRequest:
    """The request with the upload on this machine, and any actions beside it."""
    video = _stored_name(request)
    with suppress(FileNotFoundError):
        local_copy(str(video.with_suffix(".jsonl")))
    try:
        return replace(request, paths=[str(local_copy(str(video)))])
    except FileNotFoundError:
        raise BadFile(Path(video.name), "is no longer kept. Upload it again") from None


def discard_upload(request: ImportRequest) -> None:
    video = _stored_name(request)
    for name in (video, video.with_suffix(".jsonl"), video.parent):
        default_storage.delete(str(name))


def _stored_name(request: ImportRequest) -> PurePosixPath:
    # A run from before there were buckets has the whole path.
    return PurePosixPath(*Path(request.paths[0]).parts[-3:])


def for_author(run: dict[str, Any]) -> dict[str, Any]:
    """An upload's run, as the API gives it, without the places of files on the server."""
    sent, error = Path(run["settings"]["paths"][0]), run["error"]
    # A fault in the author's own file starts with its name. Any other may quote any path.
    if error and not error.startswith(f"{sent.stem}."):
        error = f"The server could not import it. An operator can see why in run {run['id']}."
    result = {key: run["result"][key] for key in ("summary", "skipped") if key in run["result"]}
    if "episodes" in run["result"]:
        result["episodes"] = [
            {key: value for key, value in episode.items() if key not in ("video", "in_place")}
            for episode in run["result"]["episodes"]
        ]
    settings = {**run["settings"], "paths": [sent.name]}
    return {**run, "settings": settings, "result": result, "error": error}


def expired(file: StoredFile) -> bool:
    """Whether it is an upload that no import will want any more."""
    return file.name.startswith(f"{FOLDER}/") and time.time() - file.modified > KEPT_SECONDS


def _forget_old_uploads() -> None:
    for upload in filter(expired, store.contents(FOLDER)):
        default_storage.delete(upload.name)
