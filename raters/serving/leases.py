"""Leasing pairs to raters, and taking abandoned ones back. All under the study's lock."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from random import Random

from django.db.models import F

from raters.models import Assignment, Enrolment, Pair, Role, Study
from raters.serving import choosing, rows
from raters.serving.ledger import update_wanted
from worlds.tasks import STEPS_PER_SECOND

LEASE = timedelta(minutes=10)
LEASE_VIEWINGS = 4  # added to it: this pair and the one before it, each watched twice


def lease_next(
    study: Study, enrolment: Enrolment, lapsed: list[Assignment], now: datetime, rng: Random
) -> Assignment | None:
    """The rater's next assignment. Their own `lapsed` ones come first, and are used up."""
    while lapsed:
        assignment = lapsed.pop(0)
        if _can_return(study, assignment):
            if assignment.role == Role.WORK:
                take(study, assignment.pair)
            rows.update(_lease(assignment, now), "state", "leased_at", "expires_at")
            return assignment
    draw, swapped = rng.random(), rng.random() < 0.5
    if not enrolment.practised:
        practice = choosing.next_practice(study, enrolment)
        return _assign(enrolment, practice, Role.PRACTICE, swapped, now) if practice else None
    if not _within_budget(study):
        return None
    if draw < study.gold_share:
        if study.has_gold and (gold := choosing.next_gold(study, enrolment, rng)):
            return _assign(enrolment, gold, Role.GOLD, swapped, now)
    elif draw < study.gold_share + study.repeat_share and (
        earlier := choosing.next_repeat(enrolment, rng)
    ):
        return _assign(enrolment, earlier.pair, Role.REPEAT, not earlier.swapped, now)
    pair = choosing.next_work(study, enrolment, rng)
    if pair is None:
        return None
    take(study, pair)
    return _assign(enrolment, pair, Role.WORK, swapped, now)


def take(study: Study, pair: Pair) -> None:
    """Use up one of the pair's opinions, and one judgment of the budget."""
    study.taken += 1
    pair.taken += 1
    if study.opinions is None:
        # Nothing else would ever move the queue on from this pair.
        pair.turn, pair.priority = pair.turn + 1, 0.0
    elif pair.taken >= study.opinions:
        pair.wanted, pair.priority = False, 0.0
    rows.update(pair, "taken", "turn", "priority", "wanted")


def give_back(study: Study, pair_id: int) -> None:
    study.taken -= 1
    pair = Pair.objects.filter(pk=pair_id)
    pair.update(taken=F("taken") - 1, turn=F("turn") - int(study.opinions is None))
    update_wanted(study, pair)


def release(study: Study, assignments: Iterable[Assignment]) -> None:
    """Let others have these leased assignments' pairs."""
    for assignment in assignments:
        assignment.state = Assignment.State.LAPSED
        rows.update(assignment, "state")
        if assignment.role == Role.WORK:
            give_back(study, assignment.pair_id)


def _within_budget(study: Study) -> bool:
    return study.budget is None or study.taken < study.budget


def _can_return(study: Study, assignment: Assignment) -> bool:
    if assignment.role == Role.WORK:
        return assignment.pair.wanted and _within_budget(study)
    return not assignment.pair.withheld


def _assign(
    enrolment: Enrolment, pair: Pair, role: Role, swapped: bool, now: datetime
) -> Assignment:
    assignment = Assignment(enrolment=enrolment, pair=pair, role=role, swapped=swapped)
    return rows.insert(_lease(assignment, now))


def _lease(assignment: Assignment, now: datetime) -> Assignment:
    footage = timedelta(seconds=assignment.pair.steps / STEPS_PER_SECOND)
    assignment.state = Assignment.State.LEASED
    assignment.leased_at, assignment.expires_at = now, now + LEASE + LEASE_VIEWINGS * footage
    return assignment
