"""The gallery of episodes, and the viewer."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.templatetags.static import static
from django.views.decorators.http import require_POST

from jobs.models import ACTIVE, Job
from jobs.recovery import unserved
from trajectories.deletion import delete_episode
from trajectories.footage import request_videos
from trajectories.gallery.filters import EpisodeFilter
from trajectories.gallery.stills import request_stills, still
from trajectories.live.audience import watchable
from trajectories.models import Episode
from trajectories.serving import video_response
from worlds.errors import UserError

PAGE_SIZE = 24


def gallery(request: HttpRequest) -> HttpResponse:
    chosen = EpisodeFilter(request.GET, Episode.objects.order_by("-pk"))
    matching = chosen.qs if chosen.is_valid() else chosen.qs.none()
    # Skipping to a late page is quick only if it skips over ids alone.
    page = Paginator(matching.values_list("pk", flat=True), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    by_id = Episode.objects.select_related("task", "policy").in_bulk(list(page))
    pictureless = request_stills(by_id.values())
    context = {
        "form": chosen.form,
        "page": page,
        "cards": [(by_id[pk], pictureless.get(pk)) for pk in page if pk in by_id],
    }
    return render(request, "episodes/gallery.html", context)


def viewer(request: HttpRequest, pk: int) -> HttpResponse:
    episodes = Episode.objects.select_related("task", "policy", "trace")
    episode = get_object_or_404(
        episodes.defer("trace__actions", "trace__events", "trace__scores"), pk=pk
    )
    encodes = Job.objects.filter(state__in=ACTIVE, kind="encode", settings__episode=pk)
    job = None if episode.video else encodes.first()
    context = {
        "episode": episode,
        "verdict": _verdict(episode),
        "milestones": _milestones(episode),
        "job": job,
        "unserved": unserved(encodes) if job else None,
    }
    return render(request, "episodes/viewer.html", context)


def live(request: HttpRequest, pk: int) -> HttpResponse:
    """Of a job, since the episode is not on record until it ends."""
    job = get_object_or_404(watchable(), pk=pk)
    context = {"job": job, "unserved": unserved(Job.objects.filter(pk=pk))}
    return render(request, "episodes/live.html", context)


def _verdict(episode: Episode) -> list[tuple[str, str]]:
    if not hasattr(episode, "trace"):
        return []
    answers = {name: "yes" if met else "no" for name, met in episode.trace.rubric.items()}
    answers |= {name: f"{round(value, 2):,g}" for name, value in episode.trace.measures.items()}
    return [(name.replace("_", " ").capitalize(), text) for name, text in answers.items()]


def _milestones(episode: Episode) -> list[tuple[str, int]]:
    reached = episode.trace.milestones if hasattr(episode, "trace") else {}
    return sorted(reached.items(), key=lambda milestone: milestone[1])


def video(request: HttpRequest, pk: int) -> HttpResponseBase:
    episode = get_object_or_404(Episode, pk=pk)
    if request.method == "POST":
        request_videos([episode])
        return redirect(episode)
    return video_response(request, episode.video)


def thumbnail(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        jpeg = still(get_object_or_404(Episode, pk=pk))
    except UserError:  # its files have moved, which the viewer explains
        jpeg = None
    if jpeg is None:
        return redirect(static("mark.svg"))
    headers = {"Cache-Control": "private, max-age=86400"}
    return HttpResponse(jpeg, content_type="image/jpeg", headers=headers)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    episode = get_object_or_404(Episode, pk=pk)
    delete_episode(episode)
    messages.success(request, f"{episode} is deleted.")
    return redirect("episodes:list")
