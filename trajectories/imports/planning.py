"""Sorting the videos that were found into units of work, each with its task and policy."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from trajectories.catalogue import clean_name
from trajectories.imports.discovery import Found, find_videos, recorder_stamp
from trajectories.imports.failures import BadFile
from trajectories.imports.reading import Candidate, read_session
from trajectories.imports.request import ImportRequest
from trajectories.models import Task
from worlds.errors import UserError
from worlds.tasks import TASKS, canonical_task_name


class Destination(NamedTuple):
    task: str
    policy: str


@dataclass(frozen=True)
class Unit:
    """One video, or the files of one recorder session, which have to be read together."""

    destination: Destination
    files: list[Found]
    absent: list[datetime]  # when the session's listed but missing files start

    def read(self) -> list[Candidate | BadFile]:
        spec = TASKS.get(self.destination.task)
        return read_session(self.files, self.absent, spec.max_steps if spec else None)


def plan_import(request: ImportRequest) -> tuple[list[Unit], list[BadFile]]:
    """The work, and the paths that are already known to be no use. Opens no video."""
    request.check()
    entries = list(find_videos(request.paths))
    failures = [entry for entry in entries if isinstance(entry, BadFile)]
    videos = _without_orphans([entry for entry in entries if isinstance(entry, Found)], failures)
    if request.seed is not None and len({_session_of(found) for found in videos}) > 1:
        raise UserError("One seed was given for several videos. Name each seed_<n> instead.")
    absent = defaultdict(list)
    for failure in failures:
        if stamp := recorder_stamp(failure.path):
            absent[stamp[0]].append(stamp[1])
    layout = _Layout(request, videos)
    sessions: dict[tuple[Destination, Path], list[Found]] = defaultdict(list)
    for found in videos:
        try:
            sessions[layout.destination(found), _session_of(found)].append(found)
        except UserError as error:
            failures.append(BadFile(found.video, str(error)))
    units = [
        Unit(destination, sorted(files, key=lambda found: found.video), absent[session.name])
        for (destination, session), files in sessions.items()
    ]
    return units, failures


def _without_orphans(videos: list[Found], failures: list[BadFile]) -> list[Found]:
    """Among demonstrations, a video whose actions are lost is a broken piece, not an episode."""
    folders = {found.video.parent for found in videos if found.stamp and found.actions}
    kept = []
    for found in videos:
        if found.stamp and not found.actions and found.video.parent in folders:
            failures.append(BadFile(found.video, "has no .jsonl of the same name beside it"))
        else:
            kept.append(found)
    return kept


def _session_of(found: Found) -> Path:
    stamp = found.stamp if found.actions else None
    return found.video.with_name(stamp[0]) if stamp else found.video


class _Layout:
    """BASALT keeps videos as `<agent>/<task>/seed_<n>.mp4`. Names that were given pick from it."""

    def __init__(self, request: ImportRequest, videos: list[Found]) -> None:
        self.tasks = {name.casefold(): name for name in Task.objects.values_list("name", flat=True)}
        self.task = self._known_task(request.task) or request.task.strip()
        self.policy = request.policy.strip()
        self.agents = {self._agent(found) for found in videos} - {""}
        if len(self.agents) > 1 and self.policy not in {"", *self.agents}:
            raise UserError(
                f"These folders hold {len(self.agents)} agents' videos, and none is "
                f"{self.policy!r}. Leave the policy out, and each keeps its folder's name."
            )

    def destination(self, found: Found) -> Destination:
        task, agent = self._known_task(found.video.parent.name), self._agent(found)
        if agent and self.task not in ("", task):
            raise UserError(f"is in the folder of another task, {task}")
        if agent and len(self.agents) > 1 and self.policy not in ("", agent):
            raise UserError(f"is in the folder of another agent, {agent}")
        task, policy = self.task or task, self.policy or agent
        if not (task and policy):
            needed = "policy (--policy)" if task else "task (--task)"
            raise UserError(f"needs a {needed}, as it is not at <agent>/<task>/seed_<n>.mp4")
        return Destination(task, clean_name(policy, "policy"))

    def _known_task(self, name: str) -> str:
        return self.tasks.get(canonical_task_name(name).casefold(), "")

    def _agent(self, found: Found) -> str:
        laid_out = found.seed is not None and self._known_task(found.video.parent.name)
        return found.video.parent.parent.name if laid_out else ""
