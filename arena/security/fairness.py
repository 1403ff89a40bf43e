"""The WSGI application, in which no visitor can take the server from the others.

The web server has many threads, which only wait and send: a browser holds one for as long as it
reads a video. Django runs on a few others, since each of those has a connection to the database.
"""

import math
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.sessions.middleware import SessionMiddleware
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.db import Error, close_old_connections
from django.http import HttpRequest, HttpResponseBase, parse_cookie
from werkzeug.wsgi import ClosingIterator

from arena.security.shares import Shares
from arena.security.strangers import client_network
from raters.rating.access import GUEST_COOKIE, identity

HANDLERS = 8
OPERATOR = "operator"  # who has no limit
_HOLDER = "arena.holder"

Environ = dict[str, Any]


class _Django(WSGIHandler):
    def get_response(self, request: HttpRequest) -> HttpResponseBase:
        response = super().get_response(request)
        if hasattr(request, "user") and response.status_code < 500:
            with suppress(Error):
                request.META[_HOLDER] = _holder(request)
        return response


class FairApplication:
    def __init__(self) -> None:
        self._django, self._shares = _Django(), Shares()
        self._handlers = ThreadPoolExecutor(HANDLERS, "django")

    def __call__(self, environ: Environ, start_response: Any) -> Iterable[bytes]:
        holder, network = self._shares.holder(_credential(environ)), client_network(environ)
        # Raters who are new to this process, as all are after a restart, may share one address.
        if holder is None and any(_cookies(environ)):
            strangers = self._shares.of(None, network)
            if strangers.wait:
                return _refuse(start_response, strangers.wait)
            with strangers.handlers:
                holder = self._handlers.submit(self._identify, environ).result()
        if holder == OPERATOR:
            return self._handlers.submit(self._handle, environ, start_response).result()
        share = self._shares.of(holder, network)
        if share.wait or not share.responses.acquire(blocking=False):
            return _refuse(start_response, share.wait)
        with ExitStack() as until_sent:
            until_sent.callback(share.responses.release)
            with share.handlers:
                body = self._handlers.submit(self._handle, environ, start_response).result()
            began = time.thread_time()
            until_sent.callback(lambda: share.charge(time.thread_time() - began))
            return ClosingIterator(body, until_sent.pop_all().close)

    def _identify(self, environ: Environ) -> str | None:
        close_old_connections()
        request, holder = WSGIRequest(dict(environ)), None
        SessionMiddleware(self._django.get_response).process_request(request)
        AuthenticationMiddleware(self._django.get_response).process_request(request)
        with suppress(Error):
            holder = _holder(request)
        self._shares.learn(_credential(environ), holder)
        return holder

    def _handle(self, environ: Environ, start_response: Any) -> Iterable[bytes]:
        began, credential = time.thread_time(), _credential(environ)
        body: Any = self._django(environ, start_response)
        if _HOLDER in environ:
            self._shares.learn(credential, environ[_HOLDER])
        share = self._shares.of(self._shares.holder(credential), client_network(environ))
        share.charge(time.thread_time() - began)
        return body


def _holder(request: HttpRequest) -> str | None:
    if request.user.is_staff:
        return OPERATOR
    user_id, pseudonym = identity(request)
    return f"account {user_id}" if user_id else pseudonym


def _cookies(environ: Environ) -> tuple[str | None, str | None]:
    cookies = parse_cookie(environ.get("HTTP_COOKIE", ""))
    return cookies.get(settings.SESSION_COOKIE_NAME), cookies.get(GUEST_COOKIE)


def _credential(environ: Environ) -> int:
    return hash((environ.get("HTTP_AUTHORIZATION"), *_cookies(environ)))


def _refuse(start_response: Any, wait: float) -> list[bytes]:
    seconds = math.ceil(wait) + 1
    body = f"Too many requests. Nothing is lost: try again in {seconds} s.\n".encode()
    headers = {"Content-Type": "text/plain", "Content-Length": len(body), "Retry-After": seconds}
    start_response("429 Too Many Requests", [(name, str(value)) for name, value in headers.items()])
    return [body]
