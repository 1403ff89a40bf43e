"""The lines of an evaluation's summary that follow its success rates."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.template.defaultfilters import floatformat

from training.evaluation.outcomes import interval_text


def detail_lines(settings: dict[str, Any], details: Sequence[dict[str, Any]]) -> Iterator[str]:
    if goal := settings.get("until"):
        yield f"Success here is reaching {goal}."
    if steps := settings.get("episode_steps"):
        yield f"An episode here has {steps:,} steps."
    for each in details:
        name = each["policy"]
        if count := each["seen_seeds"]:
            yield (
                f"{name} was tuned on stored episodes of {count:,} of these seeds. "
                "Evaluate on others."
            )
        if each["crashes"]:
            cause = each["crashes"][-1]["cause"]
            yield f"Episodes that kept crashing are in no rate. The last cause: {cause}"
        if place := each["preference"]:
            raters = "Simulated raters" if place["simulated"] else "People"
            score = f"{place['score']:+.2f} ({place['low']:+.2f} to {place['high']:+.2f})"
            yield f"{raters} rank {name} {place['rank']} of {place['of']}, with a score of {score}."
        if reached := [row for row in each.get("milestones", ()) if row["rate"] is not None]:
            yield f"Milestones of {name}:"
            yield from map(_milestone_line, reached)
        if each["robustness"]:
            yield f"Robustness of {name}:"
            yield from map(_variant_line, each["robustness"])


def _milestone_line(row: dict[str, Any]) -> str:
    median = row["steps"] and floatformat(row["steps"]["median"], "0g")
    when = f", at a median step of {median}" if median else ""
    return f"  {row['name'].replace('_', ' ')}: {row['rate']:.0%}{when}"


def _variant_line(row: dict[str, Any]) -> str:
    if row["skipped"] or row["success_rate"] is None:
        return f"  {row['name']}: not measured. {row['skipped'] or 'Every episode crashed.'}"
    rate = f"{row['success_rate']:.0%} ({interval_text(row['success_interval'])})"
    return f"  {row['name']}: {rate}, seeds lost {row['seeds_lost']}, gained {row['seeds_gained']}"
