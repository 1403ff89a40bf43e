"""Imports as background runs."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.core.files import File
from django.urls import reverse

from agent.outside.registry import outside_policies
from jobs.attempts import Attempt
from jobs.models import ACTIVE, Run, State
from jobs.queueing import start_run
from trajectories.catalogue import clean_name, find_task
from trajectories.imports.discovery import absolute
from trajectories.imports.forecast import forecast_import
from trajectories.imports.importing import import_episodes
from trajectories.imports.reports import forecast_report, import_report
from trajectories.imports.request import ImportRequest
from trajectories.imports.uploads import discard_upload, fetch_upload, stage_upload
from trajectories.models import Policy
from worlds.errors import UserError

KIND = "import_episodes"


def queue_import(request: ImportRequest, *, dry_run: bool = False, user: Any = None) -> Run:
    """The paths are read by a worker, so they have to be there on its machine."""
    request.check()
    paths = [str(absolute(path)) for path in request.paths]
    return start_run(KIND, {**asdict(replace(request, paths=paths)), "dry_run": dry_run}, user=user)


def import_for_real(dry_run: Run, user: Any) -> Run:
    if not dry_run.settings.get("dry_run"):
        raise UserError(f"{dry_run} was not a dry run.")
    return start_run(KIND, {**dry_run.settings, "dry_run": False}, user=user)


def queue_upload(
    user: Any,
    video: "File[Any]",
    actions: "File[Any] | None" = None,
    *,
    author: str = "",
    **fields: Any,
) -> Run:
    """`fields` are those of an ImportRequest. With no `author`, it is an operator's upload."""
    request = ImportRequest([], **fields)
    if author:
        find_task(request.task)  # adding a task, whose goal raters read, is for operators
        _check_own_policy(author, clean_name(request.policy, "policy"))
    request.check()
    settings = asdict(stage_upload(request, video, actions))
    return start_run(KIND, {**settings, "upload": True, "author": author}, user=user)


def _check_own_policy(author: str, name: str) -> None:
    """An episode counts in its policy's ranking, so an author adds only to names of their own."""
    policies = Policy.objects.filter(name__iexact=name)
    if name in outside_policies() or policies.exclude(kind=Policy.Kind.EXTERNAL).exists():
        raise UserError(f"The policy {name!r} plays here. Upload under a name of your own.")
    uploads = Run.objects.filter(kind=KIND, settings__upload=True, settings__policy=name)
    taken = policies.exists() or uploads.filter(state__in=ACTIVE).exists()
    # An upload that came to nothing is no claim on a name that somebody else has used since.
    theirs = uploads.filter(settings__author=author, state__in=(*ACTIVE, State.DONE))
    if taken and not theirs.exists():
        raise UserError(f"The policy {name!r} is somebody else's. Upload under a name of your own.")


def work(attempt: Attempt) -> dict[str, Any]:
    settings = dict(attempt.settings)
    dry_run, upload = settings.pop("dry_run", False), settings.pop("upload", False)
    settings.pop("author", None)
    request = ImportRequest(**settings)
    page = reverse("imports:report", args=[attempt.job.pk])
    if dry_run:
        report = forecast_report(forecast_import(request, attempt.progress))
        return {**report, "links": [{"label": "Review and import", "url": page}]}
    here = fetch_upload(request) if upload else request
    outcome = import_episodes(here, attempt.progress, attempt.writing)
    if upload:
        discard_upload(request)
        for failure in outcome.skipped:
            failure.path = Path(failure.path.name)  # where it was kept means nothing to its sender
    return {**import_report(outcome), "links": [{"label": "See what came in", "url": page}]}
