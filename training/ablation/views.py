"""The pages of ablations."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from agent.manifest import PRESETS
from jobs.models import State
from jobs.pages import posted, shown_on
from jobs.recovery import live_workers, unserved
from training.ablation import starting
from training.ablation.columns import COLUMNS, entries
from training.ablation.forecast import forecast
from training.ablation.models import Ablation, runs_of
from training.ablation.plan import FULL, VARIANTS, Plan
from training.ablation.plots import plots_of
from training.ablation.report import report_of
from trajectories.models import Policy

_USUAL = Plan()
_BADGES = {"helps": "success", "hurts": "error", "mixed": "warning", "no help shown": "warning"}


class PlanForm(forms.Form):
    tasks = forms.CharField(
        initial=" ".join(_USUAL.tasks),
        help_text="Each may end at a milestone (:stone_pickaxe, :log:16) or a step (@4000).",
    )
    variants = forms.MultipleChoiceField(
        label="Set against the three levels",
        choices=[(name, each.label) for name, each in VARIANTS.items() if name != FULL],
        initial=_USUAL.variants,
        widget=forms.CheckboxSelectMultiple,
    )
    seeds = forms.CharField(label="Training seeds", initial=_USUAL.seeds)
    steps = forms.IntegerField(label="Steps a cell", initial=_USUAL.steps)
    videos = forms.ChoiceField(
        label="Pre-train on the labelled videos of",
        choices=lambda: [
            ("", "Nobody"),
            *Policy.objects.filter(kind=Policy.Kind.EXTERNAL).values_list("name", "name"),
        ],
        required=False,
        help_text="Without videos, the cell that leaves them out does not apply.",
    )
    unseen = forms.CharField(label="Seeds to judge on", initial=_USUAL.unseen)
    episodes = forms.IntegerField(label="Demonstrations a task", initial=_USUAL.episodes)
    practice = forms.IntegerField(
        label="Steps that the coach corrects", required=False, help_text="Empty for the usual."
    )
    epochs = forms.FloatField(initial=_USUAL.epochs)
    preset = forms.ChoiceField(choices=[(name, name) for name in PRESETS], initial=_USUAL.preset)
    afresh = forms.BooleanField(label="Take over no run from earlier ablations", required=False)

    def main_print(self) -> list[forms.BoundField]:
        return list(self)[:5]

    def fine_print(self) -> list[forms.BoundField]:
        return list(self)[5:]


def ablations(request: HttpRequest) -> HttpResponse:
    newest_first = Ablation.objects.defer("report").order_by("-pk")
    page = Paginator(newest_first, 50).get_page(request.GET.get("page"))
    return render(request, "ablations/list.html", {"page": page})


def new(request: HttpRequest) -> HttpResponse:
    form, expected = posted(PlanForm, request), ""
    if form.is_valid():
        asked = form.cleaned_data | {"tasks": form.cleaned_data["tasks"].split()}
        afresh = asked.pop("afresh")
        with shown_on(form):
            plan = starting.checked_plan(Plan(**asked), afresh=afresh)
            if "forecast" not in request.POST:
                return redirect(starting.start_ablation(plan, request.user))
            expected = forecast(plan, runs_of(plan)).sentence(_workers())
    return render(request, "ablations/new.html", {"form": form, "expected": expected})


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    ablation = get_object_or_404(Ablation, pk=pk)
    plan = ablation.plan
    context: dict[str, Any] = {"ablation": ablation, "plan": plan}
    if (report := ablation.report) is None:
        runs = runs_of(plan)
        report, left = report_of(plan, runs), forecast(plan, runs)
        context |= {
            "progress": left.progress,
            "expected": left.sentence(_workers()),
            "under_way": [run for run in runs.values() if run.state == State.RUNNING],
            "unserved": unserved(starting.jobs_of(ablation)),
        }
    context["headings"] = [heading for heading, _ in COLUMNS.values()]
    context["tables"] = [_shown(table, plan.steps) for table in report["tasks"]]
    return render(request, "ablations/detail.html", context)


@require_POST
def change(request: HttpRequest, pk: int, how: Callable[[Ablation], Any]) -> HttpResponse:
    return redirect(how(get_object_or_404(Ablation, pk=pk)))


def _shown(table: dict[str, Any], steps: int) -> dict[str, Any]:
    rows = [
        row | {"entries": row["cells"] and entries(row), "badge": _BADGES.get(row["verdict"], "")}
        for row in table["rows"]
    ]
    return table | {"rows": rows, "groups": plots_of(rows, steps)}


def _workers() -> int:
    return max(live_workers().filter(queue="train").count(), 1)


app_name = "ablations"
urlpatterns = [
    path("ablations/", ablations, name="list"),
    path("ablations/new/", new, name="new"),
    path("ablations/<int:pk>/", detail, name="detail"),
    path("ablations/<int:pk>/stop/", change, {"how": starting.stop_ablation}, name="stop"),
    path("ablations/<int:pk>/resume/", change, {"how": starting.resume_ablation}, name="resume"),
]
