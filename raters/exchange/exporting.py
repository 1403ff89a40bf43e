"""Choosing the judgments to export, and the job that writes them."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, replace
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

from django.db.models import QuerySet
from django.urls import reverse
from django.utils.timezone import get_current_timezone

from jobs.attempts import Attempt, Watcher
from jobs.models import Run
from jobs.queueing import start_run
from raters.models import Judgment
from raters.scope import Scope, find_scope
from trajectories.files import scratch_file, stored
from worlds.errors import UserError
from worlds.tasks import WORLDS

if TYPE_CHECKING:
    import pyarrow as pa

KIND = "export_preferences"
FORMATS = {
    "jsonl": "JSON Lines",
    "csv": "CSV, for a spreadsheet",
    "parquet": "Parquet",
    "arena": "Arena (model_a, model_b, winner)",
    "dataset": "Dataset with clips, for publication",
}
AT_ONCE = 20_000  # a table of more judgments than this goes to a worker


@dataclass(frozen=True)
class Export:
    format: str
    study: str = ""
    task: str = ""
    world: str = ""
    simulated: bool = False
    since: str = ""  # ISO dates, both included
    until: str = ""
    min_reliability: float = 0.0
    reasons: bool = False  # raters' free text
    unsure: bool = False  # "can't tell" answers
    out: str = ""  # a path on the machine that does the work; without one, a download

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise UserError(f"There is no format {self.format!r}. There are: {', '.join(FORMATS)}.")
        if not 0 <= self.min_reliability <= 1:
            raise UserError("The least reliability is a number from 0 to 1.")
        if self.unsure and self.format == "arena":
            raise UserError('Arena tools would take "can\'t tell" for a tie. Use another format.')

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Export":
        """From a form's, a request's or a command's values. Those left empty keep their default."""
        given = {field.name: value for field in fields(cls) if (value := values.get(field.name))}
        given.update({day: str(given[day]) for day in ("since", "until") if day in given})
        return cls(**given)

    @property
    def file_name(self) -> str:
        return "preferences" + {"arena": ".jsonl", "dataset": ""}.get(
            self.format, f".{self.format}"
        )

    @property
    def scope(self) -> Scope:
        return find_scope(self.study, self.task, self.world, self.simulated)

    def judgments(self) -> QuerySet[Judgment]:
        """Those to write. It is an error if there are none."""
        scope = self.scope
        judgments = scope.judgments(unsure=self.unsure)
        if not judgments.exists():
            raise UserError(f"There are no judgments to export ({scope}).")
        if self.since:
            judgments = judgments.filter(created_at__gte=_moment(self.since, time.min))
        if self.until:
            judgments = judgments.filter(created_at__lte=_moment(self.until, time.max))
        if self.min_reliability:
            judgments = judgments.exclude(rater__in=_less_reliable(scope, self.min_reliability))
        if not judgments.exists():
            raise UserError(f"No judgment passes the filters on date and reliability ({scope}).")
        if self.format == "dataset" and not scope.simulated:
            judgments = judgments.filter(releasable=True)
            if not judgments.exists():
                raise UserError(
                    "A dataset holds only judgments whose rater agreed to their release, and none "
                    "of these has. The table formats are for your own use and need no consent."
                )
        return judgments


def start_export(export: Export, user: Any) -> Run:
    """Write a small table here and now, and queue anything larger."""
    large = export.judgments()[AT_ONCE:].exists() or export.format == "dataset"
    return start_run(KIND, asdict(export), user=user, queue=large)


def run_export(attempt: Attempt) -> dict[str, Any]:
    export = Export(**attempt.settings)
    if export.out:
        with _staged(Path(export.out), folder=export.format == "dataset") as path:
            result = _write(export, path, attempt.progress)
        return {**result, "path": export.out, "summary": f"{result['summary']} to {export.out}."}
    with scratch_file(export.file_name) as path:
        result = _write(export, path, attempt.progress)
        file = _zipped(path) if path.is_dir() else path
        with stored(file, "exports") as name:
            download = {
                "label": "Download",
                "url": reverse("exchange:download", args=[attempt.job.pk]),
            }
            summary = f"{result['summary']}."
            return attempt.finish({**result, "file": name, "summary": summary, "links": [download]})


def _write(export: Export, path: Path, progress: Watcher) -> dict[str, Any]:
    from raters.exchange.columns import judgment_tables
    from raters.exchange.writers import WRITERS, as_arena

    judgments, simulated = export.judgments(), export.scope.simulated
    expected, written = judgments.count(), 0

    def tables() -> Iterator["pa.Table"]:
        nonlocal written
        for table in judgment_tables(judgments, reasons=export.reasons):
            written += len(table)
            progress(written / expected, "Reading judgments")
            yield as_arena(table) if export.format == "arena" else table

    if export.format == "dataset":
        from raters.exchange.dataset import write_dataset

        write_dataset(tables(), path, progress)
    else:
        # The arena's tools read any table, so there the file's name says which kind.
        kind = path.suffix[1:].lower() if export.format == "arena" else export.format
        with path.open("wb") as file:
            WRITERS.get(kind, WRITERS["jsonl"])(tables(), file)
    what = f"{written:,} {'simulated ' * simulated}judgment{'s' * (written != 1)}"
    return {"judgments": written, "simulated": simulated, "summary": f"Wrote {what}"}


@contextmanager
def _staged(out: Path, *, folder: bool) -> Iterator[Path]:
    """A place to write, which becomes `out` only once it is whole."""
    try:
        if out.is_dir() and not folder:
            raise UserError(f"{out} is a folder. Name the file to write.")
        if out.exists() and not (out.is_dir() or out.is_file()):
            raise UserError(f"{out} is not an ordinary file. Name a file to write.")
        if folder and out.exists() and (out.is_file() or any(out.iterdir())):
            raise UserError(f"{out} is already there. Name a new or empty folder for the dataset.")
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".export-", dir=out.parent) as staging:
            yield Path(staging, out.name)
            Path(staging, out.name).replace(out)
    except OSError as error:
        raise UserError(f"Cannot write {out}: {error.strerror or error}.") from error


def _zipped(folder: Path) -> Path:
    """Stored as they are: video and Parquet are compressed already."""
    with ZipFile(folder.with_suffix(".zip"), "w") as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, file.relative_to(folder.parent))
    return folder.with_suffix(".zip")


def _moment(day: str, hour: time) -> datetime:
    try:
        return datetime.combine(date.fromisoformat(day), hour, get_current_timezone()).astimezone(
            UTC
        )
    except (ValueError, OverflowError):
        raise UserError(f"Cannot read {day[:40]!r} as a date. Write it as 2026-12-31.") from None


def _less_reliable(scope: Scope, least: float) -> list[int]:
    from raters.standings import rater_weights

    worlds = [scope.world] if scope.world else WORLDS
    weights = (rater_weights(replace(scope, world=world).judgments()) for world in worlds)
    return [rater for of_world in weights for rater, weight in of_world.items() if weight < least]
