"""Storing an answer exactly once. All under the study's lock."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from raters.models import Assignment, Enrolment, Judgment, Pair, Role, Study, Verdict
from raters.rubrics import rubric_for
from raters.serving import leases, rows
from raters.serving.answers import (
    BROKEN,
    Answer,
    moments_in_pair_order,
    rubric_in_pair_order,
    translate_side,
)
from raters.serving.ledger import Tally, update_wanted
from worlds.tasks import STEPS_PER_SECOND

TOP_SPEED = 8
WATCH_SLACK = 0.25  # seconds of footage that a player may fall short by
REPORTS_TO_WITHHOLD = 2  # one report may be the rater's own browser or network
# A pair left open over lunch is paid as this long, plus two viewings.
THINKING_SECONDS = 300


class Status(StrEnum):
    STORED = "stored"  # now or before
    EARLY = "early"  # by the server's clock it cannot have been watched yet: send it again
    REFUSED = "refused"


@dataclass(frozen=True)
class Receipt:
    answer: Answer
    status: Status
    message: str = ""
    wait: float = 0.0  # seconds, for an early answer
    expected: str = ""  # for practice: the right choice, with `message` saying why


def watch_needed(study: Study, pair: Pair) -> float:
    """Seconds of footage."""
    return min(study.min_watch_seconds, pair.steps / STEPS_PER_SECOND)


def is_right(verdict: str, expected: str) -> bool:
    return verdict == expected or {verdict, expected} <= {Verdict.TIE, Verdict.BOTH_BAD}


def record_answer(
    study: Study, enrolment: Enrolment, assignment: Assignment, answer: Answer, now: datetime
) -> Receipt:
    """Store the answer in the pair's own order. A repeat changes nothing; a revision replaces."""
    if lack := _lack(study, assignment, answer):
        return Receipt(answer, Status.REFUSED, lack)
    if assignment.state == Assignment.State.ANSWERED:
        _revise(study, enrolment, assignment, answer)
        return _stored(assignment, answer)
    if answer.choice == BROKEN and assignment.state == Assignment.State.BROKEN:
        return _stored(assignment, answer)

    shown_at = max(assignment.leased_at, enrolment.last_answer_at or assignment.leased_at)
    given_at = max(now - timedelta(seconds=answer.age), shown_at)
    elapsed = (given_at - shown_at).total_seconds()
    if answer.choice == BROKEN:
        _report(study, assignment)
    else:
        shortest = 0.0 if study.simulated else watch_needed(study, assignment.pair) / TOP_SPEED
        if elapsed < shortest:
            wait = max(shortest - (now - shown_at).total_seconds(), 0.0)
            return Receipt(answer, Status.EARLY, "Too soon to have watched this pair.", wait)
        longest = THINKING_SECONDS + 2 * assignment.pair.steps / STEPS_PER_SECOND
        seconds = min(elapsed, longest, elapsed if answer.seconds is None else answer.seconds)
        _store(study, enrolment, assignment, answer, seconds, given_at)
    enrolment.last_answer_at = given_at
    return _stored(assignment, answer)


def _lack(study: Study, assignment: Assignment, answer: Answer) -> str:
    """What the study asks of an answer that this one does not have."""
    if study.simulated or answer.choice == BROKEN:
        return ""
    needed = watch_needed(study, assignment.pair)
    if answer.watched < needed - WATCH_SLACK:
        return f"Watch at least {needed:g} seconds of this pair before you answer."
    if study.reasons == Study.Reasons.REQUIRED and len(_reason(answer)) < study.reason_length:
        return f"Give a reason of at least {study.reason_length} characters."
    return ""


def _reason(answer: Answer) -> str:
    return answer.reason.replace("\0", "").strip()  # PostgreSQL cannot store a NUL


def _stored(assignment: Assignment, answer: Answer) -> Receipt:
    if assignment.role != Role.PRACTICE or answer.choice == BROKEN:
        return Receipt(answer, Status.STORED)
    expected = translate_side(assignment.pair.expected, assignment.swapped)
    return Receipt(answer, Status.STORED, assignment.pair.feedback, expected=expected)


def _content(study: Study, assignment: Assignment, answer: Answer) -> dict[str, Any]:
    swapped = assignment.swapped
    choice = Verdict.UNSURE if answer.choice == BROKEN else answer.choice
    rubric = None
    if study.ask_rubric and study.task:
        rubric = rubric_in_pair_order(answer, swapped, rubric_for(study.task.name))
    moments = moments_in_pair_order(answer, swapped, assignment.pair)
    return {
        "revision": answer.revision,
        "verdict": translate_side(choice, swapped),
        "rubric": rubric,
        "reason": "" if study.reasons == Study.Reasons.OFF else _reason(answer),
        "moments": moments if study.ask_moments else None,
    }


def _store(
    study: Study,
    enrolment: Enrolment,
    assignment: Assignment,
    answer: Answer,
    seconds: float,
    given_at: datetime,
) -> None:
    pair = assignment.pair
    judgment = Judgment(
        study=study,
        rater_id=enrolment.rater_id,
        pair=pair,
        assignment=assignment,
        task_id=study.task_id,
        policy_a_id=pair.policy_a_id,
        policy_b_id=pair.policy_b_id,
        seed=pair.seed,
        swapped=assignment.swapped,
        role=assignment.role,
        seconds=None if study.simulated else seconds,
        releasable=enrolment.releasable,
        created_at=given_at,
        **_content(study, assignment, answer),
    )
    rows.insert(judgment)
    if assignment.role == Role.WORK:
        study.answered += 1
        if enrolment.rater.excluded:
            study.taken += 1  # the budget is spent, but the pair still wants its opinion
        else:
            Tally(study).add((pair.policy_a_id, pair.policy_b_id), judgment.verdict)
            if assignment.state != Assignment.State.LEASED:
                leases.take(study, pair)
    enrolment.answered += assignment.role != Role.PRACTICE
    enrolment.active_seconds += seconds
    _close(assignment, Assignment.State.ANSWERED)


def _revise(study: Study, enrolment: Enrolment, assignment: Assignment, answer: Answer) -> None:
    judgment = Judgment.objects.get(assignment=assignment)
    # Practice has shown its right answer by now.
    if answer.revision <= judgment.revision or assignment.role == Role.PRACTICE:
        return
    content = _content(study, assignment, answer)
    if assignment.role == Role.WORK and not enrolment.rater.excluded:
        tally, matchup = Tally(study), (judgment.policy_a_id, judgment.policy_b_id)
        tally.add(matchup, judgment.verdict, -1)
        tally.add(matchup, content["verdict"])
    earlier = [*(judgment.earlier or []), {name: getattr(judgment, name) for name in content}]
    Judgment.objects.filter(pk=judgment.pk).update(earlier=earlier, **content)


def _report(study: Study, assignment: Assignment) -> None:
    if assignment.state == Assignment.State.LEASED:
        leases.release(study, [assignment])
    _close(assignment, Assignment.State.BROKEN)
    reports = assignment.pair.assignments.filter(state=Assignment.State.BROKEN)
    if reports.count() >= REPORTS_TO_WITHHOLD:
        pair = Pair.objects.filter(pk=assignment.pair_id)
        pair.update(withheld=True)
        update_wanted(study, pair)


def _close(assignment: Assignment, state: Assignment.State) -> None:
    assignment.state, assignment.expires_at = state, None
    rows.update(assignment, "state", "expires_at")
