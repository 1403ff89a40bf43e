"""Bringing episodes in: threads check and encode the files, and the caller's thread stores them."""

import tempfile
import threading
import uuid
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from django.db import transaction

from jobs.attempts import Watcher
from jobs.crew import cores
from trajectories.files import stored
from trajectories.imports.failures import AlreadyImported, BadFile, printable
from trajectories.imports.ledger import Ledger
from trajectories.imports.planning import Unit, plan_import
from trajectories.imports.reading import Candidate
from trajectories.imports.request import ImportRequest
from trajectories.models import Episode
from trajectories.video import encoding

THREADS = cores()
_REPORT_SECONDS = 0.25


@dataclass
class Outcome:
    episodes: list[Episode] = field(default_factory=list)
    skipped: list[BadFile] = field(default_factory=list)
    stopped_at_limit: bool = False


@dataclass(frozen=True)
class Prepared:
    candidate: Candidate
    steps: int
    video: Path | None = None


def import_episodes(
    request: ImportRequest,
    watcher: Watcher | None = None,
    writing: Callable[[], AbstractContextManager[Any]] = transaction.atomic,
) -> Outcome:
    """Each episode is one transaction, so an import that is stopped goes on when run again."""
    units, failures = plan_import(request)
    outcome = Outcome(skipped=failures)
    with closing(prepare_units(request, units, watcher)) as results:
        for ledger, prepared in results:
            for item in prepared:
                if len(outcome.episodes) == request.limit:
                    outcome.stopped_at_limit = True
                    return outcome
                try:
                    outcome.episodes.append(_store(ledger, item, writing))
                except BadFile as failure:
                    outcome.skipped.append(failure)
    return outcome


def _store(
    ledger: Ledger, item: Prepared | BadFile, writing: Callable[[], AbstractContextManager[Any]]
) -> Episode:
    if isinstance(item, BadFile):
        raise item
    try:
        if holder := ledger.holder(item.candidate):
            ledger.relocate(item.candidate)
            raise AlreadyImported(item.candidate.first.video, holder)
        with stored(item.video, "videos") if item.video else nullcontext("") as name, writing():
            return ledger.store(item.candidate, item.steps, name)
    finally:
        if item.video:
            item.video.unlink()


def prepare_units(
    request: ImportRequest, units: list[Unit], watcher: Watcher | None, *, encode: bool = True
) -> Generator[tuple[Ledger, list[Prepared | BadFile]], None, None]:
    """Each unit's episodes in order, while the next few are being worked on."""
    ledgers = {place: Ledger(request, place) for place in {unit.destination for unit in units}}
    stop, waiting = threading.Event(), iter(units)
    ahead: deque[tuple[_Preparation, Future[list[Prepared | BadFile]]]] = deque()
    with (
        tempfile.TemporaryDirectory(prefix="arena-") as scratch,
        ThreadPoolExecutor(THREADS) as pool,
    ):
        try:
            for done in range(len(units)):
                for unit in islice(waiting, 2 * THREADS - len(ahead)):
                    work = _Preparation(unit, ledgers[unit.destination], stop)
                    ahead.append((work, pool.submit(work.run, Path(scratch) if encode else None)))
                work, future = ahead[0]
                finished = False
                while not finished:
                    if watcher:
                        share = (done + sum(each.share for each, _ in ahead)) / len(units)
                        watcher(share, f"Importing {printable(work.unit.files[0].video.name)}")
                    finished = bool(wait([future], _REPORT_SECONDS).done)
                ahead.popleft()
                yield work.ledger, future.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


@dataclass
class _Preparation:
    unit: Unit
    ledger: Ledger
    stop: threading.Event
    share: float = 0.0

    def run(self, scratch: Path | None) -> list[Prepared | BadFile]:
        results: list[Prepared | BadFile] = list(self.ledger.registered(self.unit.files))
        for item in () if results else self.unit.read():
            try:
                results.append(item if isinstance(item, BadFile) else self._prepare(item, scratch))
            except BadFile as failure:
                results.append(failure)
        self.share = 1.0
        return results

    def _prepare(self, candidate: Candidate, scratch: Path | None) -> Prepared:
        in_place = candidate.parts and self.ledger.request.in_place
        if scratch is None or in_place or self.ledger.holder(candidate):
            return Prepared(candidate, candidate.steps)
        path, steps = scratch / f"{uuid.uuid4().hex}.mp4", 0
        with encoding(path) as write:
            for frame in candidate.frames():
                if self.stop.is_set():
                    raise CancelledError
                write(frame)
                steps += 1
                self.share = steps / max(steps, candidate.steps)
        return Prepared(candidate, steps, path)
