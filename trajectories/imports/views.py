"""The pages that import episodes, report on an import, and describe a task's episodes."""

from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from jobs.models import Run, State
from jobs.pages import shown_on
from trajectories.imports.charts import description_charts
from trajectories.imports.description import describe_episodes
from trajectories.imports.forms import FolderForm, UploadForm
from trajectories.imports.limits import MAX_MINUTES
from trajectories.imports.runs import KIND, import_for_real, queue_import, queue_upload
from trajectories.models import Episode, Policy, Task
from worlds.errors import UserError
from worlds.tasks import WORLDS


def new(request: HttpRequest) -> HttpResponse:
    sent = request.POST.get("action")
    upload = UploadForm(request.POST, request.FILES) if sent == "upload" else UploadForm()
    folder = FolderForm(request.POST) if sent in ("import", "dry_run") else FolderForm()
    with shown_on(upload if upload.is_bound else folder):
        if upload.is_valid():
            return redirect(queue_upload(request.user, **upload.cleaned_data))
        if folder.is_valid():
            dry_run = sent == "dry_run"
            return redirect(queue_import(folder.request(), dry_run=dry_run, user=request.user))
    context = {
        "upload": upload,
        "folder": folder,
        "most_bytes": settings.MAX_UPLOAD_BYTES,
        "most_minutes": MAX_MINUTES,
        **_names(),
    }
    return render(request, "imports/new.html", context, status=400 if sent else 200)


def report(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk, kind=KIND, state=State.DONE)
    if request.method == "POST":
        return redirect(import_for_real(run, request.user))
    bad_first = sorted(run.result["skipped"], key=lambda entry: "episode" in entry)
    page = Paginator(bad_first + run.result["episodes"], 100).get_page(request.GET.get("page"))
    return render(request, "imports/report.html", {"run": run, "page": page})


def describe(request: HttpRequest) -> HttpResponse:
    chosen = {name: request.GET.get(name, "") for name in ("task", "policy", "world")}
    newest = Episode.objects.order_by("-pk").values("task__name", "world").first()
    if newest and not chosen["task"]:
        chosen.update(task=newest["task__name"], world=chosen["world"] or newest["world"])
    context: dict[str, Any] = {"chosen": chosen, "worlds": WORLDS, **_names()}
    try:
        if newest:
            description = describe_episodes(**chosen, sample=True)
            context.update(description=description, charts=description_charts(description))
    except UserError as error:
        context["problem"] = str(error)
    return render(request, "imports/describe.html", context)


def _names() -> dict[str, Any]:
    return {
        "tasks": Task.objects.values_list("name", flat=True),
        "policies": Policy.objects.values_list("name", flat=True),
    }
