"""What is already imported under one task and policy, and adding to it exactly once."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import IntegrityError, transaction

from trajectories.catalogue import add_task, policy_named
from trajectories.deletion import delete_episode
from trajectories.imports.discovery import Found
from trajectories.imports.failures import AlreadyImported, BadFile, printable
from trajectories.imports.footage import Part
from trajectories.imports.planning import Destination
from trajectories.imports.reading import Candidate
from trajectories.imports.request import ImportRequest
from trajectories.models import Episode, Task, Trace
from worlds.errors import UserError


@dataclass(frozen=True)
class _Entry:
    pk: int
    parts: list[Part]
    has_actions: bool


class Ledger:
    """Only `store` and `relocate` use the database, so any thread may ask the rest."""

    def __init__(self, request: ImportRequest, destination: Destination) -> None:
        self.request, self.destination = request, destination
        self._by_digest: dict[str, _Entry] = {}  # episodes' fingerprints and their parts' digests
        self._by_path: dict[str, tuple[int, int]] = {}  # episode and bytes
        self._stored = Episode.objects.filter(
            task__name=destination.task, policy__name=destination.policy, world=request.world
        )
        rows = self._stored.exclude(fingerprint="").values_list(
            "pk", "fingerprint", "parts", "trace"
        )
        for pk, fingerprint, parts, trace in rows:
            self._note(fingerprint, _Entry(pk, parts, trace is not None))

    def registered(self, files: Sequence[Found]) -> list[AlreadyImported]:
        """A notice for each file if all are in place as they were. This makes resuming quick."""
        notices = []
        for found in files:
            pk, size = self._by_path.get(str(found.video), (None, None))
            if pk is None or found.video.stat().st_size != size:
                return []
            notices.append(AlreadyImported(found.video, pk))
        return notices

    def holder(self, candidate: Candidate) -> int | None:
        """The episode that already has everything that the candidate would bring."""
        entry = self._by_digest.get(self._fingerprint(candidate))
        if entry and (entry.has_actions or candidate.actions is None):
            return entry.pk
        entries = [self._by_digest.get(part["digest"]) for part in candidate.parts]
        return entries[0].pk if entries and entries[0] and all(entries) else None

    def relocate(self, candidate: Candidate) -> None:
        """Follow a demonstration's files to where they are now, if they left the old place."""
        for part in candidate.parts if self.request.in_place else ():
            entry = self._by_digest.get(part["digest"])
            for old in entry.parts if entry else ():
                gone = not all(map(os.path.isfile, (old["path"], old["actions_path"])))
                if entry and old["digest"] == part["digest"] and gone:
                    old.update(part)
                    self._stored.filter(pk=entry.pk).update(parts=entry.parts, video_error="")

    def store(self, candidate: Candidate, steps: int, video: str) -> Episode:
        """Add the episode, in place of any earlier import that had only part of it."""
        fingerprint, path = self._fingerprint(candidate), candidate.first.video
        digests = [fingerprint, *(part["digest"] for part in candidate.parts)]
        lesser = {entry.pk for entry in map(self._by_digest.get, digests) if entry}
        try:
            with transaction.atomic():
                for earlier in self._stored.filter(pk__in=lesser):
                    if any(part["digest"] not in digests for part in earlier.parts):
                        raise UserError(f"{earlier} has files that this import lacks.")
                    delete_episode(earlier)
                episode = self._create(candidate, fingerprint, steps, video)
        except IntegrityError:
            if rival := self._stored.filter(fingerprint=fingerprint).first():
                raise AlreadyImported(path, rival.pk) from None
            raise
        except UserError as error:
            raise BadFile(path, f"cannot replace its earlier, partial import. {error}") from None
        self._note(fingerprint, _Entry(episode.pk, episode.parts, candidate.actions is not None))
        return episode

    def _create(self, candidate: Candidate, fingerprint: str, steps: int, video: str) -> Episode:
        request, (task, policy) = self.request, self.destination
        ending = candidate.ending or request.ending
        episode = Episode.objects.create(
            task=Task.objects.filter(name=task).first() or add_task(task, request.goal),
            policy=policy_named(policy, request.world),
            world=request.world,
            seed=self._seed(candidate),
            steps=steps,
            ending=str(ending),
            incomplete=candidate.incomplete,
            video=video,
            parts=[] if video else candidate.parts,
            fingerprint=fingerprint,
            recording=printable(candidate.recording),
            origin=printable(candidate.first.video.name),
            source=request.source,
            licence=request.licence,
        )
        if candidate.actions is not None:
            events = None if candidate.events is None else candidate.events.tobytes()
            Trace.objects.create(
                episode=episode, actions=candidate.actions.tobytes(), events=events
            )
        return episode

    def _seed(self, candidate: Candidate) -> int | None:
        return candidate.first.seed if self.request.seed is None else self.request.seed

    def _fingerprint(self, candidate: Candidate) -> str:
        return hashlib.sha256(f"{candidate.digest} {self._seed(candidate)}".encode()).hexdigest()

    def _note(self, fingerprint: str, entry: _Entry) -> None:
        self._by_digest[fingerprint] = entry
        for part in entry.parts:
            self._by_digest[part["digest"]] = entry
            self._by_path[part["path"]] = entry.pk, part["bytes"]
