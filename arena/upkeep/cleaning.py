"""Freeing storage of what nothing refers to, or what can be made again. No row of work goes."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.apps import apps
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db.models import PROTECT, ForeignObjectRel, QuerySet
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from arena.upkeep.references import RANDOM_NAME, names_in_file_fields, names_in_jobs
from jobs.attempts import Watcher
from jobs.models import Job
from raters.exchange import exporting
from raters.models import Study
from trajectories.files import store
from trajectories.imports import uploads
from trajectories.models import Episode
from trajectories.stores import StoredFile
from worlds.errors import UserError
from worlds.tasks import VOXEL_VERSION

DAYS = 30
MAX_DAYS = 36_500
SETTLED = timedelta(days=1)  # a younger file may be about to get its row
DRAFT = re.compile(r".*/[0-9a-f]{32}\.part")
TITLES = {
    "leftovers": "left by killed or failed work",
    "exports": "old exports",
    "videos": "videos that a replay can make again",
}


def clean_up(
    *, days: int = DAYS, videos: bool = False, dry_run: bool = False, watcher: Watcher | None = None
) -> dict[str, Any]:
    """Exports, and with `videos` those that no study has, go once they are `days` old."""
    if not 0 <= days <= MAX_DAYS:
        raise UserError(f"The age is a number of days from 0 to {MAX_DAYS:,}.")
    old = timezone.now() - timedelta(days=days)
    # Listed before the rows are read, so that no file is newer than what is known of it.
    files = {file.name: file for file in store.contents()}
    exports = Job.objects.filter(kind=exporting.KIND, finished_at__lt=old)
    named = names_in_file_fields(apps.get_models()) | names_in_jobs(
        Job.objects.exclude(pk__in=exports)
    )
    expired = names_in_jobs(exports) - named

    strays = _strays(files.values(), named | expired)
    # A crash leaves a few. Most of them means another install's files, or the wrong database.
    suspect = len(strays) > len(named & files.keys())
    spare = _spare_videos(old, files)
    if videos and not dry_run:
        spare = _take_videos(spare)
    going = {
        "leftovers": _abandoned(files.values()) | (set() if suspect else strays),
        "exports": expired & files.keys(),
        "videos": set(spare.values()) if videos else set(),
    }
    if not dry_run:
        names = set.union(*going.values())
        for done, name in enumerate(names):
            default_storage.delete(name)
            if watcher:
                watcher(done / len(names), "Removing files")
        call_command("clearsessions")

    def size(names: Iterable[str]) -> int:
        return sum(files[name].size for name in names)

    removed = {kind: {"files": len(names), "bytes": size(names)} for kind, names in going.items()}
    total = sum(map(size, going.values()))
    lines = [f"{'This would free' if dry_run else 'Freed'} {filesizeformat(total)}."]
    lines += [
        f"  {len(names):,} {TITLES[kind]} ({filesizeformat(size(names))})"
        for kind, names in going.items()
        if names
    ]
    if spare and not videos:
        more = filesizeformat(size(set(spare.values())))
        lines.append(f"With --videos, {more} of {TITLES['videos']} would go too.")
    if suspect:
        lines.append(
            f"Kept {len(strays):,} files that this database does not name, since it names fewer "
            "than that. Check that it is the one that belongs with this storage."
        )
    return {"dry_run": dry_run, "bytes": total, "removed": removed, "summary": "\n".join(lines)}


def _strays(files: Iterable[StoredFile], named: set[str]) -> set[str]:
    """Only names of our own making: anything else was put there by somebody, for a reason."""
    settled = (timezone.now() - SETTLED).timestamp()
    ours = (file for file in files if RANDOM_NAME.fullmatch(file.name))
    return {
        file.name for file in ours if file.modified < settled and not DRAFT.fullmatch(file.name)
    } - named


def _abandoned(files: Iterable[StoredFile]) -> set[str]:
    """Half-written files, and uploads that no import took."""
    settled = (timezone.now() - SETTLED).timestamp()
    return {
        file.name
        for file in files
        if uploads.expired(file) or (DRAFT.fullmatch(file.name) and file.modified < settled)
    }


def _unused_episodes() -> QuerySet[Episode]:
    """In no study, and with no row of any model that relies on them, as a pair does."""
    episodes = Episode.objects.exclude(pk__in=Study.episodes.through.objects.values("episode"))
    for relation in Episode._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.on_delete is PROTECT:
            column = relation.field.name
            rows = relation.field.model._base_manager.filter(**{f"{column}__isnull": False})
            episodes = episodes.exclude(pk__in=rows.values(column))
    return episodes


def _spare_videos(old: datetime, files: dict[str, StoredFile]) -> dict[int, str]:
    """By episode. Imported video and the real game's cannot be made again, so they never are."""
    replayable = _unused_episodes().filter(
        world_version=VOXEL_VERSION, seed__isnull=False, trace__actions__isnull=False
    )
    spare = {
        pk: name
        for pk, name in replayable.exclude(video="").values_list("pk", "video").iterator()
        if name in files and files[name].modified < old.timestamp()
    }
    filmed = Episode.objects.exclude(video="").values_list("pk", "video").iterator()
    shared = {name for pk, name in filmed if pk not in spare}
    return {pk: name for pk, name in spare.items() if name not in shared}


def _take_videos(spare: dict[int, str]) -> dict[int, str]:
    """Take the names off their episodes, and put back any that a study took up meanwhile."""
    for pk, name in spare.items():
        Episode.objects.filter(pk=pk, video=name).update(video="")
    unused = set(_unused_episodes().values_list("pk", flat=True).iterator())
    for pk in spare.keys() - unused:
        Episode.objects.filter(pk=pk, video="").update(video=spare[pk])
    wanted = {spare[pk] for pk in spare.keys() - unused}
    return {pk: name for pk, name in spare.items() if name not in wanted}
