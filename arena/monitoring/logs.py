"""Logs as text or as JSON lines, each with the request or job that it came from.

A request is named by its route and never its address, which may hold a rater's token or their
Prolific id.
"""

import logging
import re
import time
import uuid
from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # the settings import this
    from django.http import HttpRequest, HttpResponse

log = logging.getLogger("arena.requests")

context: ContextVar[dict[str, Any]] = ContextVar("context")
FORMATS: dict[str, dict[str, Any]] = {
    "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
    "json": {
        "()": "pythonjsonlogger.json.JsonFormatter",
        "fmt": ["levelname", "name", "process", "message"],
        "rename_fields": {"levelname": "level", "name": "logger", "exc_info": "traceback"},
        "timestamp": "time",
    },
}
PROBES = ("health", "ready")


def logging_settings(form: str, level: str) -> dict[str, Any]:
    levels = logging.getLevelNamesMapping()
    if form not in FORMATS or level not in levels:
        raise SystemExit(
            "ARENA_LOG_FORMAT is text or json. ARENA_LOG_LEVEL is DEBUG, INFO, WARNING or ERROR."
        )
    logging.captureWarnings(True)
    handler = {"class": "logging.StreamHandler", "formatter": form, "filters": [_add_context]}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {form: dict(FORMATS[form])},
        "handlers": {"stderr": handler},
        # Libraries say a great deal at INFO, and at DEBUG they print keys and queries.
        "root": {"handlers": ["stderr"], "level": max(levels[level], logging.WARNING)},
        "loggers": {
            "arena": {"level": level},
            "jobs": {"level": level},
            "django": {"handlers": [], "level": "NOTSET"},
            "django.request": {"level": "ERROR"},
            "gunicorn.error": {"handlers": [], "propagate": True},
        },
    }


def request_log(get_response: "Callable[..., HttpResponse]") -> "Callable[..., HttpResponse]":
    def handle(request: "HttpRequest") -> "HttpResponse":
        # Left set afterwards, since Django reports an error once the middleware has returned.
        context.set({"request_id": (request_id := uuid.uuid4().hex)})
        started = time.perf_counter()
        response = get_response(request)
        if response.status_code >= 500:
            response["X-Request-ID"] = request_id
        probe = request.resolver_match and request.resolver_match.view_name in PROBES
        if log.isEnabledFor(logging.INFO) and not probe:
            fields = {
                "method": request.method,
                "route": _route(request),
                "status": response.status_code,
                "ms": round((time.perf_counter() - started) * 1000, 1),
            }
            log.info("%(method)s %(route)s %(status)s in %(ms)s ms", fields, extra=fields)
        return response

    return handle


def _route(request: "HttpRequest") -> str:
    if request.resolver_match is None:
        return "(static or unknown)"
    return "/" + re.sub(r"\(\?P(<\w+>)[^)]*\)|[$^]", r"\1", request.resolver_match.route)


def _add_context(record: logging.LogRecord) -> bool:
    request: Any = vars(record).pop("request", None)  # Django's own records carry it
    if hasattr(request, "resolver_match") and isinstance(record.args, tuple):
        record.args = tuple(_route(request) if arg == request.path else arg for arg in record.args)
    vars(record).update(context.get({}))
    return True
