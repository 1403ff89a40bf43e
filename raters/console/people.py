"""The pages of raters."""

from django.core.paginator import Paginator
from django.db.models import Q, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from raters import quality
from raters.models import Enrolment, Rater, Study

JUDGMENTS_LISTED = 30


def rater_list(request: HttpRequest) -> HttpResponse:
    raters = Rater.objects.filter(simulated="simulated" in request.GET)
    if text := request.GET.get("q", "").replace("\0", "").strip():
        on_prolific = Enrolment.objects.filter(prolific_id=text).values("rater")
        named = Q(pseudonym=text) | Q(label__icontains=text) | Q(user__username__icontains=text)
        raters = raters.filter(named | Q(pk__in=on_prolific))
    raters = raters.select_related("user").annotate(
        rated=Sum("enrolments__answered"), seconds=Sum("enrolments__active_seconds")
    )
    page = Paginator(raters.order_by("-pk"), 50).get_page(request.GET.get("page"))
    return render(request, "studies/raters.html", {"page": page, "text": text})


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    rater = get_object_or_404(Rater.objects.select_related("user"), pk=pk)
    latest = rater.judgments.select_related("policy_a", "policy_b").order_by("-pk")
    context = {
        "rater": rater,
        "enrolments": rater.enrolments.select_related("study").order_by("-pk"),
        "judgments": latest[:JUDGMENTS_LISTED],
    }
    return render(request, "studies/rater.html", context)


@require_POST
def exclude(request: HttpRequest, pk: int) -> HttpResponse:
    rater = get_object_or_404(Rater, pk=pk)
    quality.set_excluded(rater, "exclude" in request.POST, request.POST.get("reason", ""))
    return redirect("raters:detail", pk)


def study_quality(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    report = quality.rater_quality(study)
    context = {
        "study": study,
        "page": Paginator(report, 100).get_page(request.GET.get("page")),
        "alpha": quality.agreement(study),
        "excluded": sum(row.rater.excluded for row in report),
    }
    return render(request, "studies/quality.html", context)
