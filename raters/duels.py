"""Is B better than A? A study that stops as soon as its test decides."""

from dataclasses import dataclass

from django.db.models import Max, Q

from raters.models import DECIDED, Study, Verdict, counted_judgments
from raters.statistics import stopping
from worlds.errors import UserError
from worlds.tasks import TASKS

# The test holds however rarely it is looked at, and each look reads every answer.
LOOK_SHARE = 200
# Rounds prove their challengers here. Nothing learns from these, and no other study shows them.
DUEL_SEEDS = range(900_000_000, 1_000_000_000)
DUEL_SPAN = (DUEL_SEEDS[0], DUEL_SEEDS[-1])
# A filter of episodes: those on a duel's seeds, or on BASALT's official ones for their task.
KEPT_FOR_EVALUATION = Q(
    Q(seed__range=DUEL_SPAN),
    *(Q(task__name=task.name, seed__in=task.official_seeds) for task in TASKS.values()),
    _connector=Q.OR,
)


@dataclass(frozen=True)
class DuelResult:
    winner: str | None  # the better policy's name
    challenger_won: bool
    win_rate: float  # the challenger's, over decided pairs
    low: float
    high: float
    decided: int
    finished: bool  # no more answers will be asked for
    sentence: str


def duel_result(study: Study) -> DuelResult:
    if study.challenger is None:
        raise UserError(f"The study {study.name!r} ranks policies; it has no challenger.")
    challenger = study.challenger.name
    baseline = study.policies.exclude(pk=study.challenger.pk).get().name
    test = _test(study)
    return DuelResult(
        winner={"a": baseline, "b": challenger, None: None}[test.winner],
        challenger_won=test.winner == "b",
        win_rate=test.win_rate,
        low=test.low,
        high=test.high,
        decided=test.decided,
        finished=study.state == Study.State.CLOSED,
        sentence=test.sentence(baseline, challenger)
        + (" The raters were simulated." if study.simulated else ""),
    )


def stop_if_decided(study: Study) -> None:
    """Close the study once its test has a winner. Call it under the study's lock."""
    if study.answered % (1 + study.answered // LOOK_SHARE) == 0 and _test(study).winner:
        study.state = Study.State.CLOSED
        study.decided_at = study.judgments.aggregate(last=Max("pk"))["last"]


def _test(study: Study) -> stopping.Verdict:
    # A reward model may have asked about other policies, or about one against itself.
    ids = sorted(study.policies.values_list("pk", flat=True))
    judgments = counted_judgments(study).filter(policy_a=ids[0], policy_b=ids[1])
    if study.decided_at is not None:
        judgments = judgments.filter(pk__lte=study.decided_at)
    won, answers = Verdict.B if ids[1] == study.challenger_id else Verdict.A, []
    rows = judgments.values_list("verdict", "seed", "pair__episode_b", "rater")
    for verdict, seed, episode, rater in rows:
        outcome = float(verdict == won) if verdict in DECIDED else 0.5
        # With no seed, answers about one episode are no more independent than those on one seed.
        answers.append((outcome, ("episode", episode) if seed is None else seed, rater))
    return stopping.sequential_test(answers)
