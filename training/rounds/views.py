"""The pages of improvements."""

import json
from collections.abc import Callable
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from jobs.models import Job
from jobs.pages import posted, shown_on
from jobs.recovery import unserved
from raters.models import Study
from raters.simulation import TEACHERS
from training.rounds import starting
from training.rounds.models import Improvement, Round
from training.rounds.standing import standing_of
from trajectories.models import Policy

_STUDIES = Study.objects.filter(kind=Study.Kind.RANKING).only("name").order_by("-pk")
_BY_WORLD = "Leave empty for {voxel:,} in the voxel world and {minerl:,} in MineRL."


class PlanForm(forms.Form):
    study = forms.ModelChoiceField(
        _STUDIES, to_field_name="name", empty_label=None, help_text="Its raters do the teaching."
    )
    policy = forms.ModelChoiceField(
        Policy.objects.filter(kind=Policy.Kind.LEARNED),
        label="Policy to improve",
        to_field_name="name",
        empty_label=None,
    )
    rounds = forms.IntegerField(initial=1)
    judgments = forms.IntegerField(
        label="Judgments a round",
        initial=starting.JUDGMENTS,
        help_text="Those that the study already has count towards the first round.",
    )
    simulate = forms.ChoiceField(
        label="Raters",
        choices=[("", "People"), *((kind, f"Simulated: {kind}") for kind in TEACHERS)],
        required=False,
    )
    rated_seeds = forms.IntegerField(
        label="Seeds rolled out for rating",
        required=False,
        help_text=_BY_WORLD.format(**starting.RATED_SEEDS),
    )
    duel_seeds = forms.IntegerField(
        label="Seeds of the blind duel",
        required=False,
        help_text=_BY_WORLD.format(**starting.DUEL_SEEDS),
    )
    steps = forms.IntegerField(
        label="New steps in each tuning",
        required=False,
        help_text=_BY_WORLD.format(**starting.DEFAULT_STEPS),
    )

    def fine_print(self) -> list[forms.BoundField]:
        return [self[name] for name in ("rated_seeds", "duel_seeds", "steps")]


def listed_rounds() -> QuerySet[Round]:
    related = ("champion", "challenger", "reward_model", "duel")
    return Round.objects.select_related(*related).defer("record", "reward_model__judgments")


def report_response(improvement: Improvement) -> HttpResponse:
    if not improvement.report:
        raise Http404("The report is written when the last round ends.")
    disposition = f'attachment; filename="improvement-{improvement.pk}.json"'
    headers = {"Content-Disposition": disposition}
    return HttpResponse(improvement.report, content_type="application/json", headers=headers)


def improvements(request: HttpRequest) -> HttpResponse:
    newest_first = (
        Improvement.objects.select_related("study__task", "policy", "champion")
        .defer("report")
        .annotate(
            over=Count("rounds", filter=Q(rounds__stage=Round.Stage.OVER)),
            promoted=Count("rounds", filter=Q(rounds__outcome=Round.Outcome.PROMOTED)),
        )
        .order_by("-pk")
    )
    page = Paginator(newest_first, 50).get_page(request.GET.get("page"))
    return render(request, "rounds/list.html", {"page": page})


def new(request: HttpRequest) -> HttpResponse:
    form = posted(PlanForm, request)
    if form.is_valid():
        study, policy = (form.cleaned_data.pop(name).name for name in ("study", "policy"))
        with shown_on(form):
            plan = starting.Plan(**form.cleaned_data)
            return redirect(starting.start_improvement(study, policy, plan, request.user))
    return render(request, "rounds/new.html", {"form": form, "has_study": _STUDIES.exists()})


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    related = ("study__task", "policy", "champion", "user")
    every = Improvement.objects.select_related(*related).defer("report")
    improvement = get_object_or_404(every, pk=pk)
    rounds = listed_rounds().filter(improvement=pk).select_related("challenger__run")
    context = {
        "improvement": improvement,
        "standing": standing_of(improvement),
        "stages": [stage for stage in Round.Stage if stage != Round.Stage.OVER],
        "rounds": rounds,
        "unserved": unserved(Job.objects.filter(rounds__improvement=pk)),
    }
    return render(request, "rounds/detail.html", context)


def report(request: HttpRequest, pk: int) -> HttpResponse:
    improvement = get_object_or_404(Improvement.objects.exclude(report=""), pk=pk)
    context = {"improvement": improvement, "report": json.loads(improvement.report)}
    return render(request, "rounds/report.html", context)


def report_file(request: HttpRequest, pk: int) -> HttpResponse:
    return report_response(get_object_or_404(Improvement, pk=pk))


@require_POST
def change(request: HttpRequest, pk: int, how: Callable[[Improvement], Any]) -> HttpResponse:
    return redirect(how(get_object_or_404(Improvement, pk=pk)))


app_name = "rounds"
urlpatterns = [
    path("rounds/", improvements, name="list"),
    path("rounds/new/", new, name="new"),
    path("rounds/<int:pk>/", detail, name="detail"),
    path("rounds/<int:pk>/report/", report, name="report"),
    path("rounds/<int:pk>/report.json", report_file, name="report-file"),
    path("rounds/<int:pk>/stop/", change, {"how": starting.stop_improvement}, name="stop"),
    path("rounds/<int:pk>/resume/", change, {"how": starting.resume_improvement}, name="resume"),
    path("rounds/<int:pk>/end/", change, {"how": starting.conclude_improvement}, name="conclude"),
]
