"""A small picture from the middle of each episode, made when first wanted and then kept."""

import io
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image

from jobs.attempts import Attempt
from jobs.models import ACTIVE, Job, State
from jobs.queueing import create_jobs, send
from trajectories.files import local_copy
from trajectories.footage import episode_frames
from trajectories.imports.decoding import decode_video
from trajectories.models import Episode
from worlds.tasks import STEPS_PER_SECOND, VIDEO_SIZE, VOXEL_VERSION

SIZE = (384, 216)
KIND = "stills"


def still_name(episode: Episode) -> str:
    # SQLite may give a deleted episode's id to a new one.
    return f"stills/{episode.pk // 1000}/{episode.pk}-{episode.created_at.timestamp():.6f}.jpg"


def still(episode: Episode) -> bytes | None:
    """A JPEG. None while it would take a replay, which only workers do."""
    with suppress(FileNotFoundError):
        return local_copy(still_name(episode)).read_bytes()
    if episode.video:
        path, steps = local_copy(episode.video), episode.steps
    elif episode.parts:
        part = episode.parts[len(episode.parts) // 2]
        path, steps = Path(part["path"]), part["steps"]
    else:
        return None
    middle = steps // 2 // STEPS_PER_SECOND  # whole seconds, where our key frames are
    [frame] = decode_video(path, SIZE, steps=1, resample=False, start=middle)
    return _keep(episode, frame)


def request_stills(episodes: Iterable[Episode]) -> dict[int, bool]:
    """For each episode that has no picture to show, whether a worker has been asked for one."""
    missing = [
        episode
        for episode in episodes
        if not (episode.video or episode.parts or default_storage.exists(still_name(episode)))
    ]
    jobs = Job.objects.filter(state__in=[*ACTIVE, State.FAILED], kind=KIND)
    asked = {
        pk: state in ACTIVE
        for state, settings in jobs.values_list("state", "settings")
        for pk in settings["episodes"]
    }
    replayable = {episode.pk for episode in missing if episode.world_version == VOXEL_VERSION}
    if new := sorted(replayable - set(asked), reverse=True):
        send(create_jobs(KIND, [{"episodes": new}]))
    return {episode.pk: asked.get(episode.pk, episode.pk in replayable) for episode in missing}


def replay_stills(attempt: Attempt) -> dict[str, Any]:
    wanted = attempt.settings["episodes"]
    for done, episode in enumerate(Episode.objects.filter(pk__in=wanted).order_by("-pk")):
        attempt.progress(done / len(wanted))
        _keep(episode, next(episode_frames(episode, VIDEO_SIZE, np.array([episode.steps // 2]))))
    return {}


def _keep(episode: Episode, frame: np.ndarray) -> bytes:
    jpeg = io.BytesIO()
    Image.fromarray(frame).resize(SIZE).save(jpeg, "JPEG", quality=80)
    name = default_storage.save(still_name(episode), ContentFile(jpeg.getvalue()))
    if name != still_name(episode):
        default_storage.delete(name)  # somebody else was quicker
    return jpeg.getvalue()
