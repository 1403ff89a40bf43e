"""What an open study does between answers. Raters' own requests drive it, so it needs no worker."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from jobs.models import ACTIVE
from raters.models import Assignment, Pair, Study
from raters.pairing import pair_new_episodes
from raters.serving import leases
from raters.serving.ledger import locked, update_wanted
from trajectories.footage import request_videos
from trajectories.models import Batch, Episode

INTERVAL = timedelta(seconds=5)
NEW_EPISODES = 200  # paired in one request, at the most
# Encoding is dear, so it keeps only this many pairs ahead of the raters.
VIDEOS_AHEAD = 12


def is_due(study: Study) -> bool:
    return study.tended_at is None or timezone.now() - study.tended_at > INTERVAL


def tend(study: Study, hungry: bool = False) -> bool:
    """Take back lapsed leases, pair new episodes and order videos. Say if there is more to show.

    `hungry` means that a rater has nothing to rate.
    """
    # All who were waiting for the lock find it due together, and one of them is enough.
    unchanged = Study.objects.filter(pk=study.pk, tended_at=study.tended_at)
    if not unchanged.update(tended_at=timezone.now()) and not hungry:
        return False
    lapsed = _take_back_lapsed(study)
    paired = pair_new_episodes(study, NEW_EPISODES)
    return _prepare_videos(study, hungry) or lapsed or paired


def more_to_come(study: Study) -> bool:
    """Whether episodes or videos that the study wants are being made right now."""
    if study.state != Study.State.OPEN or study.simulated:
        return False
    batches = Batch.objects.filter(task=study.task_id, world=study.world)
    under_way = batches.filter(policies__studies=study.pk, jobs__state__in=ACTIVE)
    return under_way.exists() or _awaiting_video(study).exists()


def _awaiting_video(study: Study) -> QuerySet[Pair]:
    """Pairs with a video still to come. One whose encoding failed is not among them."""
    return study.pairs.filter(
        Q(episode_a__video_error="") | ~Q(episode_a__video=""),
        Q(episode_b__video_error="") | ~Q(episode_b__video=""),
        ready=False,
    )


def _take_back_lapsed(study: Study) -> bool:
    overdue = Assignment.objects.filter(
        state=Assignment.State.LEASED, expires_at__lt=timezone.now(), enrolment__study=study.pk
    )
    if not overdue.exists():
        return False
    with locked(study.pk) as study:
        leases.release(study, overdue)
    return True


def _prepare_videos(study: Study, hungry: bool) -> bool:
    waiting = _awaiting_video(study).order_by("-priority", "turn")
    if not waiting.exists():
        return False
    unshown = study.pairs.filter(wanted=True, taken=0)[:VIDEOS_AHEAD]
    if not hungry and unshown.count() == VIDEOS_AHEAD:
        waiting = waiting.filter(priority__gt=0)
    rows = list(waiting.values_list("pk", "episode_a", "episode_b")[:VIDEOS_AHEAD])
    ids = [episode for _, *episodes in rows for episode in episodes]
    missing = Episode.objects.filter(video="").in_bulk(ids)
    request_videos(missing.values())
    ready = [pk for pk, *episodes in rows if missing.keys().isdisjoint(episodes)]
    if ready:
        with locked(study.pk) as study:
            pairs = Pair.objects.filter(pk__in=ready)
            pairs.update(ready=True)
            update_wanted(study, pairs)
            study.has_priorities |= pairs.filter(priority__gt=0).exists()
    return bool(ready)
