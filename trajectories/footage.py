"""An episode's frames and events, and its video on demand."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from django.core.files.storage import default_storage
from django.db import transaction

import worlds
from jobs.attempts import Attempt
from jobs.models import ACTIVE, Job
from jobs.queueing import create_jobs, send
from trajectories.files import local_copy, scratch_file, stored
from trajectories.models import Episode
from trajectories.video import encoding
from worlds.errors import UserError
from worlds.tasks import AGENT_SIZE, VIDEO_SIZE, VOXEL_VERSION

if TYPE_CHECKING:
    import numpy as np


def episode_frames(
    episode: Episode, size: tuple[int, int] = AGENT_SIZE, only: "np.ndarray | None" = None
) -> Iterator["np.ndarray"]:
    """uint8 [height, width, 3] for each step, or those in `only`, in one reused buffer."""
    if played := replayable(episode):
        return worlds.replay(*played, size, only)
    wanted = range(episode.steps) if only is None else set(only.tolist())
    return (frame for step, frame in enumerate(filmed_frames(episode, size)) if step in wanted)


def filmed_frames(episode: Episode, size: tuple[int, int]) -> Iterator["np.ndarray"]:
    """The same from its recording or its video, even if it could be replayed."""
    from trajectories.imports.decoding import decode_video
    from trajectories.imports.footage import recorded_frames

    if episode.parts:
        return recorded_frames(episode.parts, size)
    if episode.video:
        return decode_video(local_copy(episode.video), size, steps=episode.steps, resample=False)
    raise UserError(f"{episode} has no video, and this version of the world cannot replay it.")


def episode_events(episode: Episode) -> "np.ndarray | None":
    """Event flags, uint8 [steps], or None where neither a replay nor the files tell."""
    from worlds.events import replayed_events

    played = replayable(episode)
    return replayed_events(*played) if played else episode.recorded_events


def replayable(episode: Episode) -> "tuple[str, int, np.ndarray] | None":
    """The task, seed and actions, if this version of the voxel world played them."""
    actions = episode.actions if episode.world_version == VOXEL_VERSION else None
    if actions is None or episode.seed is None:
        return None
    return episode.task.name, episode.seed, actions


def ensure_video(episode: Episode, attempt: Attempt | None = None) -> None:
    """Make the video here and now, if it is missing."""
    if episode.video:
        return
    bare = Episode.objects.filter(pk=episode.pk, video="")
    with scratch_file("video.mp4") as path:
        with encoding(path) as write:
            for step, frame in enumerate(episode_frames(episode, VIDEO_SIZE)):
                write(frame)
                if attempt:
                    attempt.progress(step / episode.steps)
        with stored(path, "videos") as name, attempt.writing() if attempt else nullcontext():
            if not bare.update(video=name, video_error=""):
                default_storage.delete(name)  # somebody else was quicker
    episode.refresh_from_db(fields=["video", "video_error"])


def request_videos(episodes: Iterable[Episode]) -> None:
    """Have the workers make those that are missing and not on their way, failed ones too."""
    missing = {episode.pk for episode in episodes if not episode.video}
    if not missing:
        return
    with transaction.atomic():
        Episode.objects.filter(pk__in=missing).exclude(video_error="").update(video_error="")
        pending = Job.objects.filter(kind="encode", state__in=ACTIVE)
        missing -= set(pending.values_list("settings__episode", flat=True))
        send(create_jobs("encode", ({"episode": pk} for pk in sorted(missing))))


def encode_episode(attempt: Attempt) -> dict[str, Any]:
    ensure_video(Episode.objects.get(pk=attempt.settings["episode"]), attempt)
    return {}


def note_failure(settings: dict[str, Any], cause: str) -> None:
    """Keep the cause on the episode, where the operator sees it and studies stop asking."""
    Episode.objects.filter(pk=settings["episode"], video="").update(video_error=cause)
