"""Taking a rater out of the frozen reports of rounds. Only erasure may change those."""

import hashlib
import json
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast

from training.rounds.models import Improvement, Round


def rename_in_reports(old: str, new: str) -> None:
    rounds = Round.objects.annotate(text=Cast("record", TextField())).filter(text__contains=old)
    for pk, record in rounds.values_list("pk", "record"):
        Round.objects.filter(pk=pk).update(record=_renamed(record, old, new))
    for pk, frozen in Improvement.objects.filter(report__contains=old).values_list("pk", "report"):
        report = json.dumps(_renamed(json.loads(frozen), old, new))
        digest = hashlib.sha256(report.encode()).hexdigest()
        Improvement.objects.filter(pk=pk).update(report=report, report_sha256=digest)


def _renamed(value: Any, old: str, new: str) -> Any:
    if isinstance(value, list):
        return [_renamed(each, old, new) for each in value]
    if not isinstance(value, dict):
        return new if value == old else value
    theirs = value.get("rater") == old  # then any reason is why they were excluded
    return {
        key: "" if theirs and key == "reason" else _renamed(each, old, new)
        for key, each in value.items()
    }
