"""What a reader's or an author's token is not told: where files lie on the server."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from rest_framework.renderers import JSONRenderer

from arena.models import Role, role_of

# What the server wrote, as against what people typed.
REPORTED = {"settings", "result", "error", "video_error", "cause"}
_ROOT = r"(?:~?/|s3://)"
_FOLDERS = re.compile(rf"""(?<![^\s'"(=]){_ROOT}(?:[^/\n'":,;]*[^/\s'":,;~]/)+""")


class RedactingRenderer(JSONRenderer):
    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        if renderer_context and not renderer_context["response"].exception:
            trusted = role_of(renderer_context["request"].auth) == Role.OPERATOR
            data = data if trusted else without_places(data)
        return bytes(super().render(data, accepted_media_type, renderer_context))


def without_places(value: Any, reported: bool = False) -> Any:
    """Each path is cut to its last name. A `url` is a page's address, and stays."""
    if isinstance(value, dict):
        return {
            key: each if key == "url" else without_places(each, reported or key in REPORTED)
            for key, each in value.items()
        }
    if isinstance(value, list | tuple):
        return [without_places(each, reported) for each in value]
    if not (reported and isinstance(value, str)):
        return value
    if re.match(_ROOT, value) and ": " not in value:
        return PurePosixPath(value).name
    return _FOLDERS.sub("", value)
