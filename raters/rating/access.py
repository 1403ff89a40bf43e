"""Who is rating: an account holder, or a guest whom an invitation gave a signed cookie."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from raters.enrolling import walk_in, walk_in_studies
from raters.models import Enrolment, Rater, Study

GUEST_COOKIE = "rater"
GUEST_AGE = timedelta(days=90)


def identity(request: HttpRequest, path: str = "") -> dict[str, Any] | None:
    """A filter for this visitor's rater, by way of `path`. None for a stranger."""
    if request.user.is_authenticated:
        return {f"{path}user": request.user.pk}
    pseudonym = request.get_signed_cookie(GUEST_COOKIE, None, max_age=GUEST_AGE)
    return {f"{path}pseudonym": pseudonym, f"{path}user": None} if pseudonym else None


def current_rater(request: HttpRequest) -> Rater | None:
    if request.user.is_authenticated:
        return Rater.objects.get_or_create(user=request.user)[0]
    guest = identity(request)
    return Rater.objects.filter(**guest).first() if guest else None


def remember_guest(request: HttpRequest, response: HttpResponseBase, rater: Rater) -> None:
    if rater.user_id is None:
        response.set_signed_cookie(
            GUEST_COOKIE,
            rater.pseudonym,
            max_age=GUEST_AGE,
            secure=request.is_secure(),
            httponly=True,
            samesite="Lax",
        )


def enrolled(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Give a view the visitor's enrolment in the study of its address, in place of the key."""

    @login_not_required
    @never_cache
    @wraps(view)
    def checked(request: HttpRequest, key: str, **arguments: Any) -> HttpResponseBase:
        rater = current_rater(request)
        if rater is None:
            return _ask_to_sign_in(request, key)
        enrolments = Enrolment.objects.select_related("study__task", "rater")
        enrolment = enrolments.filter(study__key=key, rater=rater).first()
        if enrolment is None:
            if rater.user_id is None:
                raise Http404
            enrolment = walk_in(get_object_or_404(walk_in_studies(), key=key), rater)
        return view(request, enrolment, **arguments)

    return checked


def _ask_to_sign_in(request: HttpRequest, key: str) -> HttpResponseBase:
    # A guest has no password, so the sign-in page alone would strand them.
    if Study.objects.filter(key=key, invitations__isnull=False).exists():
        return render(request, "raters/signed_out.html", status=401)
    return redirect_to_login(request.get_full_path())
