"""How each policy fared on the questions of its task's rubric."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from raters.models import Judgment
from raters.rubrics import rubric_for

_SHARE_OF_A = {"a": 1.0, "tie": 0.5, "b": 0.0}


@dataclass(frozen=True)
class Share:
    policy: str
    share: float | None  # of the answers that said yes, or preferred it; a tie is half
    answers: int


@dataclass(frozen=True)
class Question:
    key: str
    text: str
    comparative: bool  # "which side was better at", rather than yes or no about each side
    shares: list[Share]


@dataclass(frozen=True)
class RubricTable:
    task: str
    questions: list[Question]


def rubric_tables(judgments: QuerySet[Judgment], policies: dict[int, str]) -> list[RubricTable]:
    """A table for each task with answers. `policies` has the names by id, in their order."""
    asked: defaultdict[str, Counter[tuple[str, int]]] = defaultdict(Counter)
    earned: defaultdict[tuple[str, str, int], float] = defaultdict(float)
    rows: QuerySet[Any] = judgments.filter(rubric__isnull=False, task__isnull=False)
    for task, a, b, rubric in rows.values_list(
        "task__name", "policy_a", "policy_b", "rubric"
    ).iterator():
        marks = [(key, a, yes) for key, yes in rubric.get("a", {}).items()]
        marks += [(key, b, yes) for key, yes in rubric.get("b", {}).items()]
        for key, side in rubric.get("better", {}).items():
            if side in _SHARE_OF_A and a != b:
                marks += [(key, a, _SHARE_OF_A[side]), (key, b, 1 - _SHARE_OF_A[side])]
        for key, policy, mark in marks:
            asked[task][key, policy] += 1
            earned[task, key, policy] += mark

    tables = []
    for task, counts in sorted(asked.items()):
        rubric = rubric_for(task)
        keys, entrants = map(set, zip(*counts, strict=True))
        questions = [
            Question(
                key,
                text,
                key in rubric.better,
                [
                    Share(name, earned[task, key, pk] / n if (n := counts[key, pk]) else None, n)
                    for pk, name in policies.items()
                    if pk in entrants
                ],
            )
            for key, text in (rubric.each | rubric.better).items()
            if key in keys
        ]
        tables.append(RubricTable(task, questions))
    return tables
