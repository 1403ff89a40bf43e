"""What holds for every request: the content policy, the upload limit and plain error messages."""

import logging
from collections.abc import Callable

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

from jobs.outages import DATABASE_ERRORS
from worlds.errors import UserError

log = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponse]


def content_security_policy(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", settings.CONTENT_SECURITY_POLICY)
        return response

    return handle


def upload_limit(get_response: Handler) -> Handler:
    """Refuse by the declared length, before any of the body is read. Django reads no more."""

    def handle(request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) <= settings.MAX_UPLOAD_BYTES:
            return get_response(request)
        reason = f"An upload may be at most {settings.MAX_UPLOAD_BYTES // 2**20:,} MB."
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": reason}, status=413)
        return render(request, "400.html", {"reason": reason}, status=413)

    return handle


class UserErrors(MiddlewareMixin):
    """Show a view's UserError as a message on the page whose button was pressed."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, UserError):
            return None
        back = request.headers.get("Referer", "")
        if request.method == "POST" and url_has_allowed_host_and_scheme(back, request.get_host()):
            messages.error(request, str(error))
            return redirect(back)
        return render(request, "400.html", {"reason": str(error)}, status=400)


class Outages(MiddlewareMixin):
    """While the database is away, say to try again, and log a line rather than a traceback."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, DATABASE_ERRORS):
            return None
        log.error("The database failed: %s", str(error).partition("\n")[0])
        later = {"Retry-After": "5"}
        if request.path.startswith("/api/"):
            detail = "The database cannot be used just now. Try again."
            return JsonResponse({"detail": detail}, status=503, headers=later)
        return HttpResponse(render_to_string("500.html"), status=503, headers=later)
