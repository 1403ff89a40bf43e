"""The pages of batches, tasks and policies."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from jobs import queueing
from jobs.models import Job
from jobs.pages import posted, shown_on
from jobs.recovery import unserved
from trajectories.batches import failures, listed_batches, outcomes, progress_of, seconds_left
from trajectories.catalogue import add_task
from trajectories.checkpoints import register_upload
from trajectories.crashes import crash_report
from trajectories.forms import BatchForm, CheckpointForm, TaskForm
from trajectories.lineage import family_tree
from trajectories.live.audience import playing_in
from trajectories.models import Batch, Episode, Policy, Task
from trajectories.outside import record_outside_policies
from trajectories.rollouts import launch_batch
from trajectories.serving import checkpoint_response
from worlds.seeds import parse_seeds


def batches(request: HttpRequest) -> HttpResponse:
    page = Paginator(listed_batches(), 25).get_page(request.GET.get("page"))
    progress = progress_of(page)
    context = {
        "page": page,
        "rows": [(batch, progress[batch.pk]) for batch in page],
        "live": any(each.waiting for each in progress.values()),
        "unserved": unserved(Job.objects.filter(run=None)),
    }
    return render(request, "trajectories/batches.html", context)


def new_batch(request: HttpRequest) -> HttpResponse:
    record_outside_policies()
    form = posted(BatchForm, request)
    if form.is_valid():
        with shown_on(form):
            asked = form.cleaned_data
            asked["policies"] = [policy.name for policy in asked["policies"]]
            asked["seeds"] = parse_seeds(asked["seeds"])
            return redirect(launch_batch(**asked, user=request.user))
    return render(request, "trajectories/new_batch.html", {"form": form})


def batch(request: HttpRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(listed_batches(), pk=pk)
    progress, policies = progress_of([batch])[pk], batch.policies.all()
    page = Paginator(batch.seeds, 25).get_page(request.GET.get("page"))
    shown = batch.episodes.filter(seed__in=page.object_list)
    episodes: dict[Any, Episode] = {(each.seed, each.policy_id): each for each in shown}
    context = {
        "batch": batch,
        "names": [policy.name for policy in policies],
        "progress": progress,
        "playing": playing_in(batch) if progress.waiting else None,
        "seconds_left": seconds_left(batch, progress),
        "failures": failures(batch),
        "crashes": crash_report(batch),
        "outcomes": outcomes(batch.episodes.all(), "policy", "policy__name"),
        "page": page,
        "rows": [(seed, [episodes.get((seed, each.pk)) for each in policies]) for seed in page],
        "unserved": unserved(batch.jobs.all()),
    }
    return render(request, "trajectories/batch.html", context)


@require_POST
def cancel_batch(request: HttpRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=pk)
    queueing.cancel(batch.jobs.all())
    return redirect(batch)


@require_POST
def retry_batch(request: HttpRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=pk)
    queueing.retry(batch.jobs.all())
    return redirect(batch)


def tasks(request: HttpRequest) -> HttpResponse:
    form = posted(TaskForm, request)
    if form.is_valid():
        with shown_on(form):
            task = add_task(**form.cleaned_data)
            messages.success(request, f"Added {task}. Import its videos next.")
            return redirect("trajectories:tasks")
    page = Paginator(Task.objects.all(), 50).get_page(request.GET.get("page"))
    return render(request, "trajectories/tasks.html", {"form": form, "page": page})


def policies(request: HttpRequest) -> HttpResponse:
    record_outside_policies()
    page = Paginator(family_tree(), 100).get_page(request.GET.get("page"))
    played = Episode.objects.filter(policy__in=[policy for _, policy in page])
    counts = dict(played.values_list("policy").annotate(Count("pk")))
    rows = [(generation, policy, counts.get(policy.pk, 0)) for generation, policy in page]
    return render(request, "trajectories/policies.html", {"page": page, "rows": rows})


def new_policy(request: HttpRequest) -> HttpResponse:
    form = posted(CheckpointForm, request)
    if form.is_valid():
        with shown_on(form):
            return redirect(register_upload(**form.cleaned_data))
    return render(request, "trajectories/new_policy.html", {"form": form})


def policy(request: HttpRequest, pk: int) -> HttpResponse:
    policy = get_object_or_404(Policy.objects.select_related("parent", "run"), pk=pk)
    context = {
        "policy": policy,
        "family": family_tree(policy),
        "outcomes": outcomes(policy.episodes.all(), "task__name", "world"),
    }
    return render(request, "trajectories/policy.html", context)


def checkpoint(request: HttpRequest, pk: int) -> HttpResponseBase:
    return checkpoint_response(get_object_or_404(Policy, pk=pk))
