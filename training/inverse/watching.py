"""Reading episodes' cues on all cores, from frames as labelling will see them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import torch

from training.algorithms.inverse.cues import WATCHED_SIZE, as_if_filmed, measure_cues
from trajectories.footage import episode_frames, filmed_frames
from trajectories.imports.failures import BadFile
from trajectories.models import Episode
from worlds.errors import UserError

_PATIENCE = 0.5  # seconds between chances to report progress or be cancelled


@dataclass
class Watched:
    episode: Episode
    cues: np.ndarray  # CUES [steps]
    problem: str = ""  # why its frames could not be read
    steps_read: int = 0
    abandoned: bool = False


def watch(
    episode_ids: Iterable[int], room: Callable[[int], np.ndarray], report: Callable[[int], None]
) -> Iterator[Watched]:
    """In order. `room` gives the array for so many steps, and `report` gets the steps read."""
    episodes, cores = Episode.objects.select_related("task", "trace"), torch.get_num_threads()
    waiting = (episode for pk in episode_ids for episode in episodes.filter(pk=pk))
    under_way: deque[tuple[Watched, Future[None]]] = deque()
    steps_read = 0
    with ThreadPoolExecutor(cores) as pool:
        try:
            while True:
                for episode in islice(waiting, 2 * cores - len(under_way)):
                    watched = Watched(episode, room(episode.steps))
                    under_way.append((watched, pool.submit(_read, watched)))
                if not under_way:
                    return
                report(steps_read + sum(each.steps_read for each, _ in under_way))
                if wait([under_way[0][1]], _PATIENCE).done:
                    watched, reading = under_way.popleft()
                    reading.result()
                    steps_read += watched.episode.steps
                    yield watched
        finally:
            for watched, _ in under_way:
                watched.abandoned = True


def _read(watched: Watched) -> None:
    try:
        measure_cues(_frames(watched), watched.episode.world, watched.cues)
    except FileNotFoundError:
        watched.problem = "Its video is missing from storage."
    except BadFile as error:
        watched.problem = f"Its {error.path.suffix} file {error.reason}."
    except UserError as error:
        watched.problem = str(error)


def _frames(watched: Watched) -> Iterator[np.ndarray]:
    episode = watched.episode
    if episode.video or episode.parts:
        frames = filmed_frames(episode, WATCHED_SIZE)
    else:
        frames = as_if_filmed(partial(episode_frames, episode))
    for frame in frames:
        if watched.abandoned:
            raise UserError("The run has stopped.")
        watched.steps_read += 1
        yield frame
