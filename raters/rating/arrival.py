"""The pages around the work: invitation, consent, instructions and the ending."""

from typing import Any
from urllib.parse import urlencode

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from raters import enrolling
from raters.models import Enrolment, Invitation, Study
from raters.rating.access import current_rater, enrolled, remember_guest
from raters.rating.showing import study_context
from raters.serving import turns
from trajectories.serving import video_response

form_page = require_http_methods(["GET", "HEAD", "POST"])


def step_before_work(enrolment: Enrolment) -> str | None:
    """The name of the page that this rater has yet to get through."""
    if enrolment.study.state != Study.State.OPEN:
        return None  # straight to their code
    if enrolment.study.consent and enrolment.consented_at is None:
        return "rating:consent"
    return None if enrolment.briefed else "rating:instructions"


@login_not_required
@never_cache
@require_safe
def home(request: HttpRequest) -> HttpResponseBase:
    rater = current_rater(request)
    if rater is None:
        return redirect_to_login(request.get_full_path())
    theirs = Q(pk__in=rater.enrolments.values("study"))
    if rater.user_id:
        theirs |= Q(pk__in=enrolling.walk_in_studies())
    studies = enrolling.studies_for_people().filter(theirs).order_by("-pk")
    cards = list(studies.values("key", "state", "clip_seconds", "task__name", "task__goal")[:50])
    if len(cards) == 1:
        return redirect("rating:rate", cards[0]["key"])
    cards.sort(key=lambda card: card["state"] != Study.State.OPEN)
    return render(request, "raters/home.html", {"cards": cards})


@login_not_required
@never_cache
@form_page
def join(request: HttpRequest, token: str) -> HttpResponseBase:
    invitations = Invitation.objects.filter(study__in=enrolling.studies_for_people())
    invitation = get_object_or_404(invitations, token=token)
    study, rater = invitation.study, current_rater(request)
    arrival = enrolling.Arrival.read(request.GET)
    # An expired link still lets those who joined by it back in, to finish or to get their code.
    enrolment = enrolling.returning(study, rater, arrival)
    if enrolment is None:
        if invitation.expires_at <= timezone.now():
            return render(request, "raters/expired.html", status=410)
        if request.method != "POST":
            return render(request, "raters/consent.html", study_context(study))
        enrolment = enrolling.join(invitation, rater, arrival, "release" in request.POST)
    response = redirect("rating:rate", study.key)
    remember_guest(request, response, enrolment.rater)
    return response


@form_page
@enrolled
def consent(request: HttpRequest, enrolment: Enrolment) -> HttpResponseBase:
    if request.method != "POST":
        context = {**study_context(enrolment.study), "releasable": enrolment.releasable}
        return render(request, "raters/consent.html", context)
    enrolling.consent(enrolment, "release" in request.POST)
    return redirect("rating:rate", enrolment.study.key)


@form_page
@enrolled
def instructions(request: HttpRequest, enrolment: Enrolment) -> HttpResponseBase:
    study = enrolment.study
    if request.method == "POST":
        if step_before_work(enrolment) != "rating:consent":
            enrolling.finish_briefing(enrolment, request.POST.get("playback") == "works")
        return redirect("rating:rate", study.key)
    examples = [
        (example, reverse("rating:example", args=[study.key, number]))
        for number, example in enumerate(study.examples.all())
    ]
    context = {**study_context(study), "examples": examples, "briefed": enrolment.briefed}
    return render(request, "raters/instructions.html", context)


@require_safe
@enrolled
def example(request: HttpRequest, enrolment: Enrolment, number: int) -> HttpResponseBase:
    examples = list(enrolment.study.examples.select_related("episode"))
    if number >= len(examples):
        raise Http404
    return video_response(request, examples[number].episode.video)


@form_page
@enrolled
def end(request: HttpRequest, enrolment: Enrolment) -> HttpResponseBase:
    study = enrolment.study
    if request.method == "POST":
        if "resume" in request.POST:
            turns.resume(enrolment)
            return redirect("rating:rate", study.key)
        turns.stop(enrolment)
        return redirect("rating:end", study.key)
    code = enrolling.leaving_code(study, enrolment)
    if not code:
        return redirect("rating:rate", study.key)
    may_return = study.state != Study.State.CLOSED and not enrolment.rater.excluded
    context: dict[str, Any] = {
        "outcome": enrolment.outcome,
        "answered": enrolment.answered,
        "seconds": enrolment.active_seconds,
        "pseudonym": enrolment.rater.pseudonym,
        "releasable": enrolment.releasable,
        "code": code,
        "may_return": may_return and enrolment.outcome not in ("finished", "screened_out"),
        "consent_url": reverse("rating:consent", args=[study.key]),
    }
    if enrolment.prolific_id:
        context["prolific_url"] = f"{enrolling.PROLIFIC_EXIT}?{urlencode({'cc': code})}"
    return render(request, "raters/end.html", context)
