"""Stored files over HTTP."""

import logging
from collections.abc import Iterator
from pathlib import Path

from django.db.models.fields.files import FieldFile
from django.http import (
    FileResponse,
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    StreamingHttpResponse,
)
from django.utils.text import slugify
from werkzeug.http import parse_range_header

from trajectories.checkpoints import checkpoint_path
from trajectories.files import local_copy
from trajectories.models import Policy
from worlds.errors import UserError

log = logging.getLogger(__name__)

CHUNK_BYTES = 256 * 1024


def checkpoint_response(policy: Policy) -> FileResponse:
    name = f"{slugify(policy.name) or 'policy'}.safetensors"
    return FileResponse(checkpoint_path(policy).open("rb"), as_attachment=True, filename=name)


def video_response(request: HttpRequest, video: FieldFile | str) -> HttpResponseBase:
    """With seeking, and with no header that could identify it. FileResponse offers neither."""
    try:
        path = local_copy(video)
    except FileNotFoundError as error:
        raise Http404 from error
    except UserError as error:  # its text names the file, which a rater must not learn
        log.error("A video could not be fetched. %s", error)
        return HttpResponse(status=503, headers={"Retry-After": "5"})
    size = path.stat().st_size
    headers = {"Accept-Ranges": "bytes", "Cache-Control": "private, max-age=3600"}
    start, stop, status = 0, size, 200
    # HTTP lets a server answer a malformed header, or several ranges, with the whole file.
    wanted = parse_range_header(request.headers.get("Range"))
    if wanted and wanted.units == "bytes" and len(wanted.ranges) == 1:
        first, end = wanted.ranges[0]
        start, stop, _ = slice(first, end).indices(size)
        if start >= stop:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        status, headers["Content-Range"] = 206, f"bytes {start}-{stop - 1}/{size}"
    headers["Content-Length"] = str(stop - start)
    chunks = () if request.method == "HEAD" else _read(path, start, stop)
    return StreamingHttpResponse(chunks, content_type="video/mp4", status=status, headers=headers)


def _read(path: Path, start: int, stop: int) -> Iterator[bytes]:
    with path.open("rb") as file:
        file.seek(start)
        for position in range(start, stop, CHUNK_BYTES):
            yield file.read(min(CHUNK_BYTES, stop - position))
