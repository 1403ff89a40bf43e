"""The record of operators' actions, written for every page, API route and command alike."""

import logging
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse

from arena.middleware import Handler
from arena.models import AuditEntry, Token

log = logging.getLogger(__name__)

# Only these of a form's fields are kept: others may hold a password, or name a rater.
KEPT_FIELDS = (
    "name",
    "role",
    "state",
    "study",
    "task",
    "policy",
    "policies",
    "seeds",
    "reward_model",
    "format",
    "days",
    "excluded",
    "withheld",
)
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_WRITES = ("INSERT", "UPDATE", "DELETE")


def record(operator: str, via: str, action: str, target: str, details: str, done: bool) -> None:
    """What has been done stays done, so if the database fails here the log has the entry."""
    texts = {"operator": operator, "via": via, "action": action, "target": target}
    texts = {
        name: text.encode(errors="replace").decode().replace("\0", "")[: AuditEntry.LONGEST]
        for name, text in (texts | {"details": details}).items()
    }
    try:
        AuditEntry.objects.create(done=done, **texts)
    except Error:
        log.exception("This action could not be recorded: %s", texts)


def record_command(name: str, arguments: Mapping[str, Any], done: bool, **_: Any) -> None:
    account = os.environ.get("SUDO_USER") or os.environ.get("USER") or f"uid {os.getuid()}"
    record(account, "command", name, "", _listed(arguments), done)


def record_requests(get_response: Handler) -> Handler:
    """An operator's requests that changed something, were refused a change, or took a file."""

    def handle(request: HttpRequest) -> HttpResponse:
        before, wrote = request.user, False  # signing out replaces the user

        def watch(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
            nonlocal wrote
            wrote = wrote or sql.lstrip().startswith(_WRITES)
            return execute(sql, *arguments)

        with connection.execute_wrapper(watch):
            response = get_response(request)
        done, route = response.status_code < 400, request.resolver_match
        if request.method in SAFE_METHODS:
            notable = response.get("Content-Disposition", "").startswith("attachment")
        else:
            notable = (wrote or not done) and response.status_code < 500
        if notable and route and route.namespace != "rating":
            user = request.user if request.user.is_authenticated else before
            if user.is_staff:
                token = getattr(request, "auth", None)
                via = f"token {token}" if isinstance(token, Token) else "console"
                action, details = f"{request.method} {route.view_name}", _details(request, response)
                record(user.get_username(), via, action, request.path, details, done)
        return response

    return handle


def _details(request: HttpRequest, response: HttpResponse) -> str:
    from rest_framework.exceptions import APIException  # which no command should wait for

    if response.status_code >= 400:
        return f"status={response.status_code}"
    sent: Any = {}
    if request.method in SAFE_METHODS:
        sent = request.GET
    elif api := getattr(response, "renderer_context", None):
        with suppress(APIException):  # a body that the view never read
            sent = api["request"].data
    else:
        sent = request.POST
    if not isinstance(sent, Mapping):
        return ""
    read = getattr(sent, "getlist", sent.get)
    kept = {name: read(name) for name in KEPT_FIELDS if name in sent}
    made = getattr(response, "data", None)
    if response.status_code in (201, 202) and isinstance(made, dict):
        kept["id"] = made.get("id")
    return _listed(kept)


def _listed(values: Mapping[str, Any]) -> str:
    texts = {
        name: ",".join(map(str, value)) if isinstance(value, list) else value
        for name, value in values.items()
    }
    return " ".join(f"{name}={text}" for name, text in texts.items() if text not in (None, ""))
