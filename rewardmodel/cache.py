"""Each episode's features, made once for each encoder."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch

from agent.threads import one_thread
from rewardmodel.features import CUT_OFF, Encoder, row_steps
from rewardmodel.models import Features
from trajectories.footage import episode_frames
from trajectories.models import Episode
from worlds.errors import UserError

Report = Callable[[float], None]  # the share that is done
_AT_ONCE = 64  # episodes in memory


def cached_rows(
    encoder: Encoder, episode_ids: Sequence[int], report: Report | None = None
) -> Iterator[tuple[int, int, np.ndarray]]:
    """Each episode's id, steps and rows, in order."""
    for start in range(0, len(episode_ids), _AT_ONCE):
        wanted = episode_ids[start : start + _AT_ONCE]
        stored = Features.objects.filter(encoder=encoder.name, episode__in=wanted)
        columns = stored.values_list("episode", "episode__steps", "rows", "data")
        found = {
            pk: (steps, np.frombuffer(data, "<f2").reshape(rows, -1))
            for pk, steps, rows, data in columns
        }
        for episode, rows in _encoded(encoder, set(wanted) - found.keys()):
            found[episode.pk] = episode.steps, rows
            if report:
                report((start + len(found)) / len(episode_ids))
        for pk in wanted:
            if pk not in found:
                raise UserError(f"There is no episode {pk}.")
            yield pk, *found[pk]
        if report:
            report((start + len(wanted)) / len(episode_ids))


def _encoded(encoder: Encoder, episode_ids: set[int]) -> Iterator[tuple[Episode, np.ndarray]]:
    episodes = list(Episode.objects.filter(pk__in=episode_ids).select_related("task", "trace"))
    cores = torch.get_num_threads()
    # A few at a time, so that a cancelled run does not wait for them all.
    for start in range(0, len(episodes), 2 * cores):
        some = episodes[start : start + 2 * cores]
        with one_thread(), ThreadPoolExecutor(cores) as pool:
            made = list(zip(some, pool.map(partial(_rows, encoder), some), strict=True))
        Features.objects.bulk_create(
            (
                Features(episode=episode, encoder=encoder.name, rows=len(rows), data=rows.tobytes())
                for episode, rows in made
            ),
            ignore_conflicts=True,
        )
        yield from made


def _rows(encoder: Encoder, episode: Episode) -> np.ndarray:
    frames = episode_frames(episode, encoder.size, only=row_steps(episode.steps))
    rows = encoder.rows(frames, episode.actions, episode.steps)
    # A recording that merely stops was not cut off, or its demonstrations would teach never to end.
    rows[-1, CUT_OFF] *= bool(episode.ending)
    return rows
