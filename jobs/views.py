"""The pages of runs."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from jobs import queueing
from jobs.charts import chart
from jobs.models import Job, Run
from jobs.recovery import unserved


def runs(request: HttpRequest) -> HttpResponse:
    newest_first = Run.objects.order_by("-pk").select_related("user").defer("settings")
    page = Paginator(newest_first, 50).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "live": any(run.active for run in page),
        "unserved": unserved(Job.objects.exclude(run=None)),
    }
    return render(request, "jobs/runs.html", context)


def run(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.select_related("user"), pk=pk)
    context = {
        "run": run,
        "charts": [chart(name, points) for name, points in run.curves().items()],
        "results": _facts({k: v for k, v in run.result.items() if k not in ("summary", "links")}),
        "settings": _facts({"seed": run.seed, **run.settings}),
        "unserved": unserved(Job.objects.filter(pk=pk)),
    }
    return render(request, "jobs/run.html", context)


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    queueing.cancel(Job.objects.filter(pk=pk))
    return redirect(run)


@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    queueing.retry(Job.objects.filter(pk=pk))
    return redirect(run)


def _facts(values: dict[str, Any]) -> list[tuple[str, str]]:
    """Labels and short texts. The API has the values in full."""
    return [
        (name.replace("_", " ").capitalize(), _text(value))
        for name, value in values.items()
        if value not in (None, "", [], {})
    ]


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4g}"
    if isinstance(value, dict):
        return ", ".join(f"{name} {_text(each)}" for name, each in value.items())
    if isinstance(value, list) and any(isinstance(each, dict) for each in value):
        return f"{len(value):,}"
    if isinstance(value, list):
        listed = "; ".join(map(_text, value[:5]))
        return listed if len(value) <= 5 else f"{listed}; and {len(value) - 5:,} more"
    return str(value)
