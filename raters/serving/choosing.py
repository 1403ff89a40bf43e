"""Which pair a rater sees next."""

from random import Random

from django.db.models import Exists, OuterRef, QuerySet

from raters.models import Assignment, Enrolment, Pair, Role, Study
from raters.serving import statements
from raters.serving.ledger import PLAN_LENGTH, Tally
from raters.serving.taught import showing, taught_episodes

REPEAT_GAP = 3  # answers between a pair and its repeat, at the least
RECENT = 50  # a repeat is drawn from this many of the rater's latest assignments


def unseen(enrolment: Enrolment, pairs: QuerySet[Pair]) -> QuerySet[Pair]:
    shown = Assignment.objects.filter(enrolment=enrolment.pk, pair=OuterRef("pk"))
    return pairs.filter(~Exists(shown))


def checks(study: Study, role: Role) -> QuerySet[Pair]:
    """The study's gold or practice pairs that can be shown."""
    return Pair.objects.filter(study=study.pk, role=role, ready=True, withheld=False)


def next_work(study: Study, enrolment: Enrolment, rng: Random) -> Pair | None:
    """Pairs that the reward model asked for, then what would teach the ranking most.

    Within a matchup, pairs take turns in a shuffled order, which spreads answers over the seeds.
    """
    if study.has_priorities:
        if (pair := statements.next_unseen(enrolment)) and pair.priority > 0:
            return pair
        study.has_priorities = study.pairs.filter(wanted=True, priority__gt=0).exists()
    tally = Tally(study)
    for _ in range(PLAN_LENGTH):
        matchup = tally.next_matchup(rng)
        if matchup is None:
            break
        if pair := statements.next_unseen(enrolment, matchup):
            return pair
        if not study.pairs.filter(wanted=True, policy_a=matchup[0], policy_b=matchup[1]).exists():
            tally.mark_spent(matchup)
    return statements.next_unseen(enrolment)


def next_gold(study: Study, enrolment: Enrolment, rng: Random) -> Pair | None:
    gold = checks(study, Role.GOLD).exclude(showing(taught_episodes(study)))
    pairs = list(unseen(enrolment, gold).order_by("turn")[:RECENT])
    return rng.choice(pairs) if pairs else None


def next_practice(study: Study, enrolment: Enrolment) -> Pair | None:
    return unseen(enrolment, checks(study, Role.PRACTICE)).order_by("pk").first()


def next_repeat(enrolment: Enrolment, rng: Random) -> Assignment | None:
    """An earlier assignment that is worth showing again."""
    recent = list(enrolment.assignments.select_related("pair").order_by("-pk")[:RECENT])
    repeated = {earlier.pair_id for earlier in recent if earlier.role == Role.REPEAT}
    candidates = [
        earlier
        for earlier in recent[REPEAT_GAP:]
        if earlier.role == Role.WORK
        and earlier.state == Assignment.State.ANSWERED
        and earlier.pair_id not in repeated
        and not earlier.pair.withheld
    ]
    return rng.choice(candidates) if candidates else None
