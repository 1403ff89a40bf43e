"""The report page of an evaluation."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from jobs.charts import chart
from jobs.models import Run, State
from training.evaluation import drawing
from training.evaluation.background import preference_of
from training.evaluation.orders import VARIATIONS

LISTED = 10


def evaluations() -> QuerySet[Run]:
    """Those that have a report."""
    return Run.objects.filter(kind="evaluate", state=State.DONE, result__has_key="details")


def latest_reports() -> list[Any]:
    newest_first = evaluations().order_by("-pk")
    return list(
        newest_first.values("pk", "settings", "finished_at", "result__success_rate")[:LISTED]
    )


def report(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(evaluations(), pk=pk)
    result, asked = run.result, run.settings
    tallies = [result, *([result["against"]] if "against" in result else [])]
    names = [each["policy"] for each in result["details"]]
    shown = int("against" in request.GET and len(names) > 1)
    details = result["details"][shown]
    context = {
        "run": run,
        "asked": asked,
        "names": names,
        "tallies": list(zip(names, tallies, strict=True)),
        "shown": shown,
        "tally": tallies[shown],
        "details": details,
        "rubric": tallies[shown]["rubric"].items(),
        "variations": list(VARIATIONS),
        # As it stands now: most of the rating comes after the evaluation.
        "preference": preference_of(names[shown], asked["task"], asked["world"]),
    }
    return render(request, "evaluation/report.html", context | _drawn(details))


def _drawn(details: dict[str, Any]) -> dict[str, Any]:
    plays, table = details["plays"], details.get("milestones", [])
    learning = details["learning"]
    return {
        "cells": drawing.cells(plays, len(table)),
        "failures": sum(stall["episodes"] for stall in details.get("stalls", ())),
        "milestones": drawing.milestone_rows(table),
        "histogram": drawing.histogram([play["steps"] for play in plays if play.get("success")]),
        "curves": [
            chart(name, [(point["steps"], point[name]) for point in learning["points"]])
            for name in (("success", "return") if learning and learning["points"] else ())
        ],
    }


urlpatterns = [path("training/evaluate/<int:pk>/", report, name="evaluation")]
