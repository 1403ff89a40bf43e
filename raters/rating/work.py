"""The rating page, its exchange of answers for pairs, and its videos."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from raters.models import Enrolment
from raters.rating.access import enrolled, identity
from raters.rating.arrival import step_before_work
from raters.rating.showing import expected_total, study_context, turn_json
from raters.serving import statements
from raters.serving.answers import read_answers
from raters.serving.turns import take_turn
from trajectories.models import Episode
from trajectories.serving import video_response
from worlds.errors import UserError


@require_safe
@enrolled
def rate(request: HttpRequest, enrolment: Enrolment) -> HttpResponseBase:
    key = enrolment.study.key
    if step := step_before_work(enrolment):
        return redirect(step, key)
    context = {
        **study_context(enrolment.study),
        "turn_url": reverse("rating:turn", args=[key]),
        "end_url": reverse("rating:end", args=[key]),
        "instructions_url": reverse("rating:instructions", args=[key]),
        "outbox": f"{key}:{enrolment.rater.pseudonym}",
        "total": expected_total(enrolment),
    }
    return render(request, "raters/rate.html", context)


@login_not_required
@require_POST
def turn(request: HttpRequest, key: str) -> JsonResponse:
    enrolment = statements.find_enrolment(key, *identity(request))
    if enrolment is None:
        return JsonResponse({"detail": "Sign in again to save your answers."}, status=401)
    try:
        answers = read_answers(request.body)
    except UserError as error:
        return JsonResponse({"detail": str(error)}, status=400)
    home = request.path.removesuffix(f"{key}/turn/")
    return JsonResponse(turn_json(take_turn(enrolment, answers), home))


@login_not_required
@require_safe
def video(request: HttpRequest, token: str, side: str) -> HttpResponseBase:
    """Somebody else's address is answered like one that does not exist."""
    name = statements.shown_video(token, side, *identity(request))
    return video_response(request, Episode(video=name).video)
