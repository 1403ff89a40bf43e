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


def identity(request: HttpRequest) -> tuple[int | None, str | None]:
    """An account holder's id, or else a guest's pseudonym. A stranger has neither."""
    if request.user.is_authenticated:
        return request.user.pk, None
    return None, request.get_signed_cookie(GUEST_COOKIE, None, max_age=GUEST_AGE)


def current_rater(request: HttpRequest) -> Rater | None:
    user_id, pseudonym = identity(request)
    if user_id:
        return Rater.objects.get_or_create(user_id=user_id)[0]
    return Rater.objects.filter(pseudonym=pseudonym, user=None).first() if pseudonym else None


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
