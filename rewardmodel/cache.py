"""Each episode's features, made once."""

from collections.abc import Callable, Sequence

import numpy as np

from rewardmodel.features import ENCODER, episode_features, row_steps
from rewardmodel.models import Features
from trajectories.footage import episode_frames
from trajectories.models import Episode

_READ_AT_ONCE = 500


def cached_features(
    episode_ids: Sequence[int], report: Callable[[float], None]
) -> list[np.ndarray]:
    """Rows [rows, width] for each episode, in order. `report` gets the share that is done."""
    found: dict[int, np.ndarray] = {}
    for start in range(0, len(episode_ids), _READ_AT_ONCE):
        wanted = episode_ids[start : start + _READ_AT_ONCE]
        stored = Features.objects.filter(encoder=ENCODER, episode__in=wanted)
        for episode_id, rows, data in stored.values_list("episode", "rows", "data"):
            found[episode_id] = np.frombuffer(data, "<f2").reshape(rows, -1)
    missing = [episode_id for episode_id in episode_ids if episode_id not in found]
    for done, episode_id in enumerate(missing):
        report(done / len(missing))
        found[episode_id] = _encode(
            Episode.objects.select_related("task", "trace").get(pk=episode_id)
        )
    return [found[episode_id] for episode_id in episode_ids]


def _encode(episode: Episode) -> np.ndarray:
    frames = [frame.copy() for frame in episode_frames(episode, only=row_steps(episode.steps))]
    rows = episode_features(frames, episode.steps, episode.actions)
    made = Features(episode=episode, encoder=ENCODER, rows=len(rows), data=rows.tobytes())
    Features.objects.bulk_create([made], ignore_conflicts=True)
    return rows
