"""The pages of studies."""

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from jobs.pages import shown_on
from raters import costs, curating, enrolling, studies
from raters.console.forms import NewStudyForm, SettingsForm
from raters.duels import duel_result
from raters.models import Invitation, Role, Study
from raters.pairing import pair_new_episodes
from raters.serving.tending import NEW_EPISODES

FAILURES_LISTED = 5


def invitation_url(request: HttpRequest, invitation: Invitation) -> str:
    path = reverse("rating:join", args=[invitation.token])
    return settings.ARENA_URL + path if settings.ARENA_URL else request.build_absolute_uri(path)


def study_list(request: HttpRequest) -> HttpResponse:
    listed = (
        Study.objects.select_related("task").prefetch_related("policies").defer("seeds", "tally")
    )
    listed = listed.annotate(raters=Count("enrolments")).order_by("-pk")
    page = Paginator(listed, 50).get_page(request.GET.get("page"))
    return render(request, "studies/list.html", {"page": page})


def new(request: HttpRequest) -> HttpResponse:
    initial = {**request.GET.dict(), "policies": request.GET.getlist("policies")}
    form = NewStudyForm(request.POST or None, initial=initial)
    if form.is_valid():
        with shown_on(form):
            draft = "launch" not in request.POST
            return redirect(studies.create_study(**form.arguments(), draft=draft))
    return render(request, "studies/form.html", {"form": form})


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study.objects.exclude(kind=Study.Kind.IMPORTED), pk=pk)
    form = SettingsForm(request.POST or None, instance=study)
    if form.is_valid():
        studies.change_study(study, **form.cleaned_data)
        messages.success(request, "The settings are saved.")
        return redirect(study)
    return render(request, "studies/form.html", {"form": form, "study": study})


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study.objects.select_related("task", "challenger"), pk=pk)
    if study.kind == Study.Kind.IMPORTED:
        return render(request, "studies/imported.html", {"study": study})
    if study.state != Study.State.CLOSED:
        pair_new_episodes(study, NEW_EPISODES)
    live = study.invitations.filter(expires_at__gt=timezone.now()).order_by("-pk")
    context = {
        "study": study,
        "policies": study.policies.all(),
        "estimate": costs.estimate(study),
        "duel": duel_result(study) if study.challenger and study.answered else None,
        "raters": study.enrolments.filter(answered__gt=0).count(),
        "invitations": [(one, invitation_url(request, one)) for one in live],
        "prolific_arrival": enrolling.PROLIFIC_ARRIVAL,
        "examples": study.examples.all(),
        "practice": study.pairs.filter(role=Role.PRACTICE).count(),
        "failures": curating.failed_videos(study)[:FAILURES_LISTED],
    }
    return render(request, "studies/detail.html", context)


@require_POST
def set_state(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    studies.set_state(study, request.POST.get("state", ""))
    return redirect(study)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    studies.delete_study(get_object_or_404(Study, pk=pk))
    return redirect("studies:list")


@require_POST
def invite(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(enrolling.invite(get_object_or_404(Study, pk=pk)).study)


@require_POST
def revoke(request: HttpRequest, pk: int, invitation: int) -> HttpResponse:
    enrolling.revoke(get_object_or_404(Invitation, pk=invitation, study=pk))
    return redirect("studies:detail", pk)


@require_POST
def retry_videos(request: HttpRequest, pk: int) -> HttpResponse:
    curating.retry_videos(get_object_or_404(Study, pk=pk))
    return redirect("studies:detail", pk)


@never_cache
def payments(request: HttpRequest, pk: int) -> HttpResponse:
    return HttpResponse(
        costs.payment_sheet(get_object_or_404(Study, pk=pk)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="payments-{pk}.csv"'},
    )
