"""An import or a dry run as the JSON object and the sentences that every interface gives."""

from collections.abc import Sequence
from typing import Any

from django.template.defaultfilters import filesizeformat, pluralize

from trajectories.files import address
from trajectories.imports.failures import AlreadyImported, BadFile, printable
from trajectories.imports.forecast import Forecast
from trajectories.imports.importing import Outcome
from trajectories.models import Episode
from worlds.errors import UserError


def import_report(outcome: Outcome) -> dict[str, Any]:
    """An import that found nothing but bad files is a mistake, and raises the first cause."""
    sentences = [f"Imported {_count(len(outcome.episodes), 'episode')}."]
    if incomplete := sum(episode.incomplete for episode in outcome.episodes):
        sentences.append(f"Marked {incomplete:,} as incomplete.")
    sentences += _about_skipped(outcome.skipped, len(outcome.episodes))
    if outcome.stopped_at_limit:
        sentences.append("Stopped at the limit; import again to go on.")
    return {
        "summary": " ".join(sentences),
        "episodes": [_episode(episode) for episode in outcome.episodes],
        "skipped": [_skipped(failure) for failure in outcome.skipped],
    }


def forecast_report(forecast: Forecast) -> dict[str, Any]:
    sentences = [
        f"A dry run: this would import {_count(forecast.episodes, 'episode')} of "
        f"{_count(forecast.steps, 'step')} in about {_duration(forecast.seconds)}, and take "
        f"{filesizeformat(forecast.disk_bytes)} of disk."
    ]
    if forecast.deferred_bytes:
        later = filesizeformat(forecast.deferred_bytes)
        sentences.append(f"Showing every demonstration later would take {later} more.")
    if forecast.files_checked < forecast.files:
        sentences.append(f"Checked {forecast.files_checked:,} of {forecast.files:,} videos.")
    return {
        "summary": " ".join(sentences + _about_skipped(forecast.skipped, forecast.episodes)),
        "episodes": [],
        "skipped": [_skipped(failure) for failure in forecast.skipped],
        "forecast": {name: value for name, value in vars(forecast).items() if name != "skipped"},
    }


def _about_skipped(skipped: Sequence[BadFile], episodes: int) -> list[str]:
    bad = [failure for failure in skipped if not isinstance(failure, AlreadyImported)]
    known = len(skipped) - len(bad)
    if bad and not episodes and not known:
        others = f" ({_count(len(bad) - 1, 'other file')} failed too)" if bad[1:] else ""
        raise UserError(f"{bad[0]}{others}")
    sentences = [f"Passed over {_count(known, 'file')} already imported."] if known else []
    return sentences + ([f"Skipped {_count(len(bad), 'file')}."] if bad else [])


def _episode(episode: Episode) -> dict[str, Any]:
    files = [part["path"] for part in episode.parts]
    return {
        "id": episode.pk,
        "task": episode.task.name,
        "policy": episode.policy.name,
        "seed": episode.seed,
        "steps": episode.steps,
        "video": address(episode.video) if episode.video else files[0],
        "in_place": files,
        "ending": episode.ending or None,
        "incomplete": episode.incomplete,
    }


def _skipped(failure: BadFile) -> dict[str, Any]:
    entry: dict[str, Any] = {"path": printable(str(failure.path)), "reason": failure.reason}
    return {**entry, "episode": failure.episode} if isinstance(failure, AlreadyImported) else entry


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return _count(max(round(seconds), 1), "second")
    return _count(round(seconds / 60), "minute")
