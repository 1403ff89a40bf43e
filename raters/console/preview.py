"""A study as its raters will see it, storing no rater, assignment or judgment."""

import secrets

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from raters.enrolling import studies_for_people
from raters.models import Enrolment, Pair
from raters.rating.showing import pair_json, receipt_json, study_context
from raters.serving.answers import read_answers, translate_side
from raters.serving.recording import Receipt, Status
from raters.serving.tending import more_to_come, tend
from raters.serving.turns import HELD
from trajectories.models import Episode
from trajectories.serving import video_response

SAMPLE = 100
NEXT_STEP = {"consent": "instructions", "instructions": "rate", "rate": "rate"}


def page(request: HttpRequest, pk: int, step: str = "consent") -> HttpResponse:
    study = get_object_or_404(studies_for_people(), pk=pk)
    if request.method == "POST":
        return redirect("studies:preview", pk, NEXT_STEP[step])
    context = {
        **study_context(study),
        "preview": True,
        "console_url": study.get_absolute_url(),
        "end_url": study.get_absolute_url(),
        "turn_url": reverse("studies:preview-turn", args=[pk]),
        "instructions_url": reverse("studies:preview", args=[pk, "instructions"]),
        "outbox": "preview",
        "examples": [
            (example, reverse("episodes:video", args=[example.episode_id]))
            for example in study.examples.all()
        ],
    }
    return render(request, f"raters/{step}.html", context)


@require_POST
def turn(request: HttpRequest, pk: int) -> JsonResponse:
    study, answers = get_object_or_404(studies_for_people(), pk=pk), read_answers(request.body)
    ready = study.pairs.filter(ready=True, withheld=False).order_by("pk")[:SAMPLE]
    if not answers:
        tend(study, hungry=not ready.exists())
    pairs = []
    for pair in [secrets.choice(ready) for _ in range(HELD)] if ready else []:
        videos = reverse("studies:preview-video", args=[pair.pk, "left"]).removesuffix("left/")
        pairs.append(pair_json(study, pair, secrets.token_hex(8), False, videos))
    empty = "waiting" if more_to_come(study) else Enrolment.Outcome.OUT_OF_PAIRS
    return JsonResponse(
        {
            "receipts": [receipt_json(Receipt(answer, Status.STORED)) for answer in answers],
            "pairs": pairs,
            "answered": 0,
            "outcome": Enrolment.Outcome.WORKING if pairs else empty,
        }
    )


def video(request: HttpRequest, pk: int, side: str) -> HttpResponseBase:
    clip = get_object_or_404(Pair, pk=pk).clip(translate_side(side, False))
    return video_response(request, Episode.objects.get(pk=clip.episode_id).video)
