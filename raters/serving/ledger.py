"""A study's lock and its running totals.

Whatever leases, answers or releases a pair does so under its study's one lock, so wanted opinions
and budgets hold on both databases and there is no order of locks to get wrong.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random

from django.db import transaction
from django.db.models import Count, ExpressionWrapper, Q, QuerySet
from django.db.models.fields import BooleanField

from raters.models import Assignment, Enrolment, Pair, Role, Study, Verdict, counted_judgments
from raters.serving import rows, statements
from raters.serving.round_trips import writes_in_company
from raters.serving.taught import showing, taught_episodes

TOTALS = ("taken", "answered", "tally", "has_priorities", "has_gold", "state", "decided_at")
PLAN_LENGTH = 8  # matchups chosen at once: each choice allows for those before it
_SHARE_OF_A: dict[str, float] = {
    Verdict.A: 1.0,
    Verdict.B: 0.0,
    Verdict.TIE: 0.5,
    Verdict.BOTH_BAD: 0.5,
}

Matchup = tuple[int, int]  # two policies' ids, the smaller first


@contextmanager
def locked(study_id: int) -> Iterator[Study]:
    """The study as it now stands, held against other writers. Its totals are saved on leaving."""
    with transaction.atomic(), writes_in_company():
        study = statements.lock_study(study_id)
        yield study
        rows.update(study, *TOTALS)


@contextmanager
def locked_for(enrolment: Enrolment) -> Iterator[tuple[Enrolment, list[Assignment]]]:
    """As `locked`, for a rater's turn: their enrolment afresh, and their unanswered assignments."""
    with transaction.atomic(), writes_in_company():
        enrolment, held = statements.lock_enrolment(enrolment)
        yield enrolment, held
        rows.update(enrolment.study, *TOTALS)


def update_wanted(study: Study, pairs: QuerySet[Pair]) -> None:
    """Work out again which of these pairs may be served, after anything that bears on it."""
    wanted = Q(ready=True, withheld=False, role=Role.WORK)
    if study.opinions is not None:
        wanted &= Q(taken__lt=study.opinions)
    if taught := taught_episodes(study):
        wanted &= ~showing(taught)
    pairs.update(wanted=ExpressionWrapper(wanted, output_field=BooleanField()))
    Tally(study).reopen()


class Tally:
    """Wins between policies, and the matchups to ask about next. Kept in `Study.tally`."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._wins: dict[str, list[float]] = study.tally.setdefault("wins", {})
        self._plan: list[list[int]] = study.tally.setdefault("plan", [])
        self._spent: list[str] = study.tally.setdefault("spent", [])

    def add(self, matchup: Matchup, verdict: str | None = None, times: int = 1) -> None:
        """Count a verdict, or with none only note that this matchup has pairs."""
        if matchup[0] != matchup[1]:
            wins = self._wins.setdefault(_key(matchup), [0.0, 0.0])
            if verdict is not None and verdict in _SHARE_OF_A:
                wins[0] += times * _SHARE_OF_A[verdict]
                wins[1] += times * (1 - _SHARE_OF_A[verdict])

    def recount(self) -> None:
        self._wins.update({key: [0.0, 0.0] for key in self._wins})
        counts = counted_judgments(self._study).values_list("policy_a", "policy_b", "verdict")
        for first, second, verdict, times in counts.annotate(Count("id")):
            self.add((first, second), verdict, times)
        self._plan.clear()

    def next_matchup(self, rng: Random) -> Matchup | None:
        """None when there is no choice to make."""
        if len(self._wins) - len(self._spent) < 2:
            return None
        if not self._plan:
            self._plan.extend(self._choose(rng))
        first, second = self._plan.pop(0)
        return first, second

    def mark_spent(self, matchup: Matchup) -> None:
        """This matchup has no pair left for anybody."""
        self._spent.append(_key(matchup))
        self._plan[:] = [planned for planned in self._plan if tuple(planned) != matchup]

    def reopen(self) -> None:
        self._spent.clear()

    def _choose(self, rng: Random) -> list[list[int]]:
        import numpy as np

        from raters.statistics.pair_choice import choose_pairs

        matchups = {key: tuple(map(int, key.split("-"))) for key in self._wins}
        policies = sorted({policy for matchup in matchups.values() for policy in matchup})
        place = {policy: index for index, policy in enumerate(policies)}
        wins = np.zeros((len(policies), len(policies)))
        allowed = np.zeros(wins.shape, bool)
        spent = set(self._spent)
        for key, (first, second) in matchups.items():
            i, j = place[first], place[second]
            wins[i, j], wins[j, i] = self._wins[key]
            allowed[i, j] = key not in spent
        chosen = choose_pairs(
            wins, PLAN_LENGTH, np.random.default_rng(rng.getrandbits(64)), allowed
        )
        return [[policies[i], policies[j]] for i, j in chosen]


def _key(matchup: Matchup) -> str:
    return f"{matchup[0]}-{matchup[1]}"
