"""One exchange with a rater: their answers come in, and their next pairs go out."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from random import Random, SystemRandom

from django.utils import timezone

from raters.duels import stop_if_decided
from raters.models import Assignment, Enrolment, Judgment, Role, Study
from raters.serving import leases, rows, statements
from raters.serving.answers import Answer
from raters.serving.ledger import locked, locked_for
from raters.serving.recording import Receipt, Status, is_right, record_answer
from raters.serving.tending import is_due, tend

Outcome = Enrolment.Outcome
HELD = 2  # the pair on screen, and the one being loaded behind it
_PROGRESS = ("practised", "outcome", "answered", "active_seconds", "last_answer_at")
_UNGUESSABLE = SystemRandom()


@dataclass(frozen=True)
class Turn:
    study: Study
    enrolment: Enrolment
    receipts: list[Receipt]
    assignments: list[Assignment]  # what the rater now holds, in the order to show it


def take_turn(
    enrolment: Enrolment,
    answers: Sequence[Answer] = (),
    *,
    hold: int = HELD,
    rng: Random = _UNGUESSABLE,
) -> Turn:
    """Store the answers, then lease pairs until the rater holds `hold` or there are no more."""
    turn = _exchange(enrolment, answers, hold, rng)
    empty = turn.enrolment.outcome == Outcome.OUT_OF_PAIRS and turn.study.state == Study.State.OPEN
    if (empty or is_due(turn.study)) and tend(turn.study, hungry=empty) and empty:
        again = _exchange(enrolment, (), hold, rng)
        return Turn(again.study, again.enrolment, turn.receipts, again.assignments)
    return turn


def stop(enrolment: Enrolment) -> None:
    """End the rater's work at their own wish. They may take it up again."""
    with locked(enrolment.study_id) as study:
        leases.release(study, enrolment.assignments.filter(state=Assignment.State.LEASED))
        working = Enrolment.objects.filter(pk=enrolment.pk, outcome=Outcome.WORKING)
        working.update(outcome=Outcome.STOPPED)


def resume(enrolment: Enrolment) -> None:
    stopped = Enrolment.objects.filter(pk=enrolment.pk, outcome=Outcome.STOPPED)
    stopped.update(outcome=Outcome.WORKING)


def _exchange(enrolment: Enrolment, answers: Sequence[Answer], hold: int, rng: Random) -> Turn:
    with locked_for(enrolment) as (enrolment, held):
        study, now = enrolment.study, timezone.now()
        assignments = statements.with_named(enrolment, held, [each.token for each in answers])
        receipts = _record(study, enrolment, assignments, answers, now)
        held = _refill(study, enrolment, assignments, hold, now, rng)
        rows.update(enrolment, *_PROGRESS)
    return Turn(study, enrolment, receipts, held)


def _record(
    study: Study,
    enrolment: Enrolment,
    assignments: list[Assignment],
    answers: Sequence[Answer],
    now: datetime,
) -> list[Receipt]:
    receipts, by_token = [], {assignment.token: assignment for assignment in assignments}
    for answer in answers:
        if assignment := by_token.get(answer.token):
            receipts.append(record_answer(study, enrolment, assignment, answer, now))
        else:
            receipts.append(Receipt(answer, Status.REFUSED, "That pair was not shown to you."))
    if answers and study.state != Study.State.CLOSED:
        if study.kind == Study.Kind.DUEL:
            stop_if_decided(study)
        if study.budget is not None and study.answered >= study.budget:
            study.state = Study.State.CLOSED
    return receipts


def _refill(
    study: Study,
    enrolment: Enrolment,
    assignments: list[Assignment],
    hold: int,
    now: datetime,
    rng: Random,
) -> list[Assignment]:
    held = [one for one in assignments if one.state == Assignment.State.LEASED]
    if ending := _ending(study, enrolment):
        leases.release(study, held)
        enrolment.outcome = ending
        return []
    lapsed = [one for one in assignments if one.state == Assignment.State.LAPSED]
    if not enrolment.briefed:
        hold = 0
    elif study.quota is not None:
        hold = min(hold, study.quota - enrolment.answered)
    while len(held) < hold:
        if assignment := leases.lease_next(study, enrolment, lapsed, now, rng):
            held.append(assignment)
        elif enrolment.practised or held:
            break
        elif _passed_practice(study, enrolment):
            enrolment.practised = True
        else:
            enrolment.outcome = Outcome.SCREENED_OUT
            return []
    enrolment.outcome = Outcome.WORKING if held or not hold else Outcome.OUT_OF_PAIRS
    return held


def _ending(study: Study, enrolment: Enrolment) -> str | None:
    """Why this rater is to be given nothing, if they are not."""
    if enrolment.outcome == Outcome.SCREENED_OUT:
        return Outcome.SCREENED_OUT
    if study.quota is not None and enrolment.answered >= study.quota:
        return Outcome.FINISHED
    if enrolment.outcome == Outcome.STOPPED or enrolment.rater.excluded:
        return Outcome.STOPPED
    if study.state == Study.State.CLOSED or study.simulated != enrolment.rater.simulated:
        return Outcome.OUT_OF_PAIRS
    return None if study.state == Study.State.OPEN else Outcome.PAUSED


def _passed_practice(study: Study, enrolment: Enrolment) -> bool:
    if study.pass_mark == 0:
        return True
    practice = Judgment.objects.filter(assignment__enrolment=enrolment, role=Role.PRACTICE)
    marks = [is_right(*row) for row in practice.values_list("verdict", "pair__expected")]
    # Calling every practice pair broken is no way round it.
    shown = enrolment.assignments.filter(role=Role.PRACTICE, pair__withheld=False).count()
    return sum(marks) >= study.pass_mark * shown - 1e-9
