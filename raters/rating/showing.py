"""All that a rater's browser is told about a study and its pairs."""

from typing import Any

from raters.models import Enrolment, Pair, Role, Study
from raters.rubrics import rubric_for
from raters.serving import choosing
from raters.serving.answers import MAX_MOMENTS, MAX_REASON, SIDES, translate_side
from raters.serving.recording import Receipt, watch_needed
from raters.serving.tending import more_to_come
from raters.serving.turns import Turn

COUNTED_AHEAD = 500  # beyond this many pairs, a progress bar would not be seen to move


def study_context(study: Study) -> dict[str, Any]:
    """For templates. The study itself is kept from them: its name may give a policy away."""
    assert study.task is not None
    return {
        "task": study.task.name,
        "goal": study.task.goal,
        "rubric": rubric_for(study.task.name),
        "instructions": study.instructions,
        "consent": study.consent,
        "clip_seconds": study.clip_seconds,
        "quota": study.quota,
        "ask_rubric": study.ask_rubric,
        "ask_moments": study.ask_moments,
        "ask_reason": study.reasons != Study.Reasons.OFF,
        "reason_length": study.reason_length if study.reasons == Study.Reasons.REQUIRED else 0,
        "max_reason": MAX_REASON,
        "max_moments": MAX_MOMENTS,
        "sides": SIDES,
    }


def expected_total(enrolment: Enrolment) -> int | None:
    """About how many pairs this rater will have answered at the end, if that is in sight."""
    study = enrolment.study
    if study.quota is not None:
        return study.quota
    left = choosing.unseen(enrolment, study.pairs.filter(wanted=True))[:COUNTED_AHEAD].count()
    if study.budget is not None:
        left = min(left, max(study.budget - study.taken, 0))
    held = enrolment.assignments.filter(expires_at__isnull=False).exclude(role=Role.PRACTICE)
    return enrolment.answered + held.count() + left if left < COUNTED_AHEAD else None


def pair_json(
    study: Study, pair: Pair, token: str, swapped: bool, videos: str, practice: bool = False
) -> dict[str, Any]:
    """`videos` is the address under which each side's video lies."""
    shown: dict[str, Any] = {"token": token, "practice": practice}
    shown["watch"] = watch_needed(study, pair)
    for side in SIDES:
        _, start, stop = pair.clip(translate_side(side, swapped))
        shown[side] = {"url": f"{videos}{side}/", "start": start, "frames": stop - start}
    return shown


def receipt_json(receipt: Receipt) -> dict[str, Any]:
    return {
        "token": receipt.answer.token,
        "revision": receipt.answer.revision,
        "status": receipt.status,
        "message": receipt.message,
        "wait": receipt.wait,
        "expected": receipt.expected,
    }


def turn_json(turn: Turn, home: str) -> dict[str, Any]:
    study, outcome = turn.study, turn.enrolment.outcome
    waiting = outcome == Enrolment.Outcome.OUT_OF_PAIRS and more_to_come(study)
    return {
        "receipts": list(map(receipt_json, turn.receipts)),
        "pairs": [
            pair_json(
                study,
                held.pair,
                held.token,
                held.swapped,
                f"{home}video/{held.token}/",
                practice=held.role == Role.PRACTICE,
            )
            for held in turn.assignments
        ],
        "answered": turn.enrolment.answered,
        "outcome": "waiting" if waiting else outcome,
    }
