"""A dry run: what an import would add, how long it would take and how much disk it would fill."""

import os
import random
import time
from collections import deque
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from jobs.attempts import Watcher
from trajectories.files import scratch_file
from trajectories.imports.failures import AlreadyImported, BadFile
from trajectories.imports.importing import THREADS, prepare_units
from trajectories.imports.planning import plan_import
from trajectories.imports.reading import Candidate
from trajectories.imports.request import ImportRequest
from trajectories.video import encoding

CHECKING_SECONDS = 20  # after which the files checked so far stand for the rest
TRIALS = 3  # videos whose beginnings are encoded
TRIAL_STEPS = 100


@dataclass(frozen=True)
class Forecast:
    files: int
    files_checked: int
    episodes: int
    steps: int
    seconds: float
    disk_bytes: int
    deferred_bytes: int  # the videos of demonstrations, if a study came to show them all
    skipped: list[BadFile]  # among the files checked


def forecast_import(request: ImportRequest, watcher: Watcher | None = None) -> Forecast:
    """Checks files as an import does and times a trial encode. Stores nothing."""
    units, skipped = plan_import(request)
    if request.limit is None:
        random.Random(0).shuffle(units)  # so that the first of them are a fair sample
    now: list[int] = []  # the steps of each episode that would be encoded at once
    deferred: list[int] = []
    samples: deque[Candidate] = deque(maxlen=TRIALS)
    checked, action_bytes, started = 0, 0, time.monotonic()
    with closing(prepare_units(request, units, watcher, encode=False)) as results:
        for unit, (ledger, prepared) in zip(units, results, strict=True):
            checked += len(unit.files)
            for item in prepared:
                if isinstance(item, BadFile):
                    skipped.append(item)
                elif holder := ledger.holder(item.candidate):
                    skipped.append(AlreadyImported(item.candidate.first.video, holder))
                elif len(now) + len(deferred) != request.limit:
                    samples.append(sample := item.candidate)
                    (deferred if sample.parts and request.in_place else now).append(item.steps)
                    action_bytes += 0 if sample.actions is None else sample.actions.nbytes
            episodes = len(now) + len(deferred)
            if episodes == request.limit or time.monotonic() - started > CHECKING_SECONDS:
                break
    reading, episodes = time.monotonic() - started, len(now) + len(deferred)
    files = sum(len(unit.files) for unit in units)
    scale = files / max(checked, 1)
    if request.limit and episodes:
        scale = min(scale, request.limit / episodes)
    seconds_a_step, bytes_a_step = _trial(samples, skipped)
    encoding_seconds = sum(now) * seconds_a_step / min(THREADS, len(now) or 1)
    return Forecast(
        files=files,
        files_checked=checked,
        episodes=round(episodes * scale),
        steps=round((sum(now) + sum(deferred)) * scale),
        seconds=round((reading + encoding_seconds) * scale, 1),
        disk_bytes=round((sum(now) * bytes_a_step + action_bytes) * scale),
        deferred_bytes=round(sum(deferred) * bytes_a_step * scale),
        skipped=skipped,
    )


def _trial(samples: Iterable[Candidate], skipped: list[BadFile]) -> tuple[float, float]:
    """One core's seconds, and the bytes, that a step of video costs."""
    before, steps, size = sum(os.times()[:4]), 0, 0
    for candidate in samples:
        with scratch_file("trial.mp4") as path:
            try:
                with encoding(path) as write, closing(candidate.frames()) as frames:
                    for frame in islice(frames, TRIAL_STEPS):
                        write(frame)
                        steps += 1
            except BadFile as failure:
                skipped.append(failure)
            else:
                size += path.stat().st_size
    return (sum(os.times()[:4]) - before) / max(steps, 1), size / max(steps, 1)
