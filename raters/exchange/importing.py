"""Importing judgment files into a study: the job, and what it reports."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from shutil import copyfileobj
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.urls import reverse

from jobs.attempts import Attempt
from jobs.models import Run
from jobs.queueing import start_run
from raters.exchange.bedd import banned_workers
from raters.exchange.entries import Entry, plain, read_entries
from raters.exchange.records import MAX_BYTES, TOO_MANY, parse_json, read_text
from raters.exchange.storing import store_entries, workers_of
from raters.models import Rater, Study
from trajectories.catalogue import clean_name, find_task, known_world
from trajectories.files import scratch_file
from worlds.errors import UserError

KIND = "import_judgments"
AT_ONCE = 2**20  # bytes: a larger upload goes to a worker
MAX_LISTED = 1_000  # skipped rows that the result names
MAX_SOURCE, MAX_LICENCE = 500, 200
BANNED = "On the imported ban list."


@dataclass(frozen=True)
class Import:
    study: str
    files: list[dict[str, str]]  # {"path": on this machine}, or {"path": its name, "upload": ...}
    ban_list: dict[str, str] | None = None  # likewise
    task: str = ""  # for rows that name none
    world: str = ""  # without one: the file's, the study's, or minerl
    source: str = ""
    licence: str = ""
    releasable: bool = False  # its raters agreed to publication
    as_new: bool = False  # rows that cannot be told from earlier ones are further judgments

    def __post_init__(self) -> None:
        clean_name(self.study, "study")
        if len(self.source) > MAX_SOURCE or len(self.licence) > MAX_LICENCE:
            raise UserError(
                f"A source is at most {MAX_SOURCE} characters, a licence {MAX_LICENCE}."
            )
        if self.releasable and not (self.source and self.licence):
            raise UserError("Judgments that may be published need their source and licence.")


def start_import(
    file: UploadedFile, user: Any, ban_list: UploadedFile | None = None, **options: Any
) -> Run:
    """Import a small upload here and now, and queue a larger one."""
    request = Import(files=[], **options)
    sizes = [upload.size or 0 for upload in (file, ban_list) if upload]
    if max(sizes) > MAX_BYTES:
        raise UserError(TOO_MANY)

    def kept(upload: UploadedFile) -> dict[str, str]:
        name = default_storage.save(f"uploads/{uuid4().hex}", upload)
        return {"path": upload.name or "upload", "upload": name}

    request = replace(request, files=[kept(file)], ban_list=kept(ban_list) if ban_list else None)
    return start_run(KIND, asdict(request), user=user, queue=sum(sizes) > AT_ONCE)


def run_import(attempt: Attempt) -> dict[str, Any]:
    request = Import(**attempt.settings)
    try:
        result = _import(request, attempt)
    except UserError:
        _discard_uploads(request)
        raise
    _discard_uploads(request)
    return result


def _import(request: Import, attempt: Attempt) -> dict[str, Any]:
    banned = []
    if request.ban_list:
        with _opened(request.ban_list) as path:
            banned = banned_workers(parse_json(read_text(path)))
    task = request.task and find_task(request.task).name
    readings = []
    skipped: list[dict[str, Any]] = []
    for done, file in enumerate(request.files):
        attempt.progress(done / len(request.files) / 2, f"Reading {Path(file['path']).name}")
        try:
            with _opened(file) as path:
                readings.append((file, read_entries(path)))
        except UserError as error:
            skipped.append({"path": file["path"], "line": None, "reason": str(error)})
    attempt.progress(0.5, "Storing judgments")

    totals: Counter[str] = Counter()
    study = None
    with attempt.writing():
        for file, reading in readings:
            entries = [e if e.task or not task else e._replace(task=task) for e in reading.entries]
            try:
                with _naming(file), transaction.atomic():
                    into = _study(request, entries)
                    stored = store_entries(
                        into, entries, as_new=request.as_new, releasable=request.releasable
                    )
            except UserError as error:
                skipped.append({"path": file["path"], "line": None, "reason": str(error)})
                continue
            study = into
            totals.update(asdict(stored), undated=reading.undated, untimed=reading.untimed)
            name = Path(file["path"]).name
            skipped += [
                {"path": file["path"], "line": line, "reason": f"{name}: {why}"}
                for line, why in reading.skipped
            ]
        if study is None:
            raise UserError(skipped[0]["reason"])
        totals["banned"] = _ban(study, banned)
        _recount(study)
        result = _result(study, totals, skipped)
        if attempt.run.user_id:  # finding an address loads every page, which a command can skip
            board = f"{reverse('standings:leaderboard')}?{urlencode({'study': study.name})}"
            result["links"] = [{"label": "See the leaderboard", "url": board}]
        return attempt.finish(result)


@contextmanager
def _naming(file: dict[str, str]) -> Iterator[None]:
    try:
        yield
    except (UserError, OSError) as error:
        cause = f"{error.strerror}." if isinstance(error, OSError) else error
        raise UserError(f"{Path(file['path']).name}: {cause}") from error


@contextmanager
def _opened(file: dict[str, str]) -> Iterator[Path]:
    with _naming(file), scratch_file("upload") as copy:
        if "upload" in file:
            with default_storage.open(file["upload"]) as upload, copy.open("wb") as out:
                copyfileobj(upload, out)
        yield copy if "upload" in file else Path(file["path"])


def _discard_uploads(request: Import) -> None:
    """They name workers, and are of no more use."""
    for file in (*request.files, request.ban_list or {}):
        if "upload" in file:
            default_storage.delete(file["upload"])


def _study(request: Import, entries: list[Entry]) -> Study:
    """The study, locked, and made if it is new. It holds one world and one kind of rater."""
    named = {request.world, *(entry.world for entry in entries)} - {""}
    worlds = set(map(known_world, sorted(named)))
    kinds = {entry.simulated for entry in entries}
    study, _ = Study.objects.select_for_update().get_or_create(
        name=clean_name(request.study, "study"),
        defaults={
            "kind": Study.Kind.IMPORTED,
            "state": Study.State.CLOSED,
            "world": min(worlds, default="minerl"),
            "simulated": min(kinds),
        },
    )
    if study.kind != Study.Kind.IMPORTED:
        raise UserError(f"The study {study.name!r} has raters of its own. Import under a new name.")
    if worlds - {study.world}:
        raise UserError("That would mix worlds in one study. Import each world under its own name.")
    if kinds != {study.simulated}:
        raise UserError("That would mix simulated judgments with people's. Use two studies.")
    for name in ("source", "licence"):
        given, recorded = getattr(request, name), getattr(study, name)
        if given and recorded and given != recorded:
            raise UserError(f"The study's {name} is {recorded!r}. Import under a new name.")
        setattr(study, name, given or recorded)
    study.save(update_fields=["source", "licence"])
    return study


def _ban(study: Study, banned: list[str]) -> int:
    """Exclude these workers, as an operator can and can undo. Gives how many the study has."""
    workers = workers_of(study)
    raters = {workers[key] for name in banned if (key := plain(name).casefold()) in workers}
    Rater.objects.filter(pk__in=raters, excluded=False).update(
        excluded=True, exclusion_reason=BANNED
    )
    return len(raters)


def _recount(study: Study) -> None:
    tasks = list(study.judgments.values_list("task", flat=True).distinct()[:2])
    study.task_id = tasks[0] if len(tasks) == 1 else None
    study.answered = study.taken = study.judgments.count()
    study.save(update_fields=["task", "answered", "taken"])


def _result(study: Study, totals: Counter[str], skipped: list[dict[str, Any]]) -> dict[str, Any]:
    remarks = {
        "known": "Already there: {:,}.",
        "revised": "Replaced, since the winner has changed: {:,}.",
        "joined": "Joined to their videos: {:,}.",
        "banned": "Workers on the ban list, whose judgments are kept but do not count: {:,}.",
        "undated": "Dated today, since their time is unclear (write it as 2026-12-31 23:59): {:,}.",
        "untimed": "Kept without their seconds, which are not a plain number: {:,}.",
    }
    added = totals["added"]
    lines = [f"Added {added:,} judgment{'s' * (added != 1)} to the study {study.name!r}."]
    lines += [remark.format(totals[name]) for name, remark in remarks.items() if totals[name]]
    if skipped:
        lines += [f"Skipped: {len(skipped):,}.", *(each["reason"] for each in skipped[:10])]
    return {
        "study": study.name,
        "judgments": added,
        **{name: totals[name] for name in remarks},
        "skipped": skipped[:MAX_LISTED],
        "summary": "\n".join(lines),
    }
