"""The ranking of policies, and each rater's reliability, from stored judgments."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from django.core.cache import cache
from django.db.models import Count, F, Max, QuerySet, Sum
from numpy.typing import NDArray

from raters.leaderboard.rubric_answers import RubricTable, rubric_tables
from raters.models import Judgment, Rater, Verdict
from raters.scope import Scope
from raters.statistics.bradley_terry import plain_fit, rater_fit
from raters.statistics.caveats import caveats
from raters.statistics.comparisons import Codes, Comparisons
from raters.statistics.newton import gaps
from raters.statistics.reliability import reliability_and_bias
from raters.statistics.trueskill import overall_scores, trueskill
from raters.statistics.uncertainty import margins
from trajectories.models import Policy
from worlds.errors import UserError

MAX_CONTESTANTS = 500
_COLUMNS = [
    ("policy_a", "i8"),
    ("policy_b", "i8"),
    ("verdict", "U8"),
    ("swapped", "?"),
    ("rater", "f8"),  # floats, so that a missing one is NaN
    ("task", "f8"),
    ("seed", "f8"),
    ("pair", "f8"),
]


@dataclass(frozen=True)
class Standing:
    policy: str
    score: float  # log-odds above the mean policy
    low: float
    high: float
    best_rank: int  # the ranks that the intervals on its gaps leave open
    worst_rank: int
    judgments: int
    trueskill: float
    trueskill_sigma: float
    overall: float | None  # BASALT's, for a policy that entered every task


@dataclass(frozen=True)
class Matchup:
    """Two policies that met, the higher-ranked first."""

    policy: str
    opponent: str
    wins: int
    ties: int
    losses: int
    gap: float
    low: float
    high: float


@dataclass(frozen=True)
class Leaderboard:
    world: str
    simulated: bool
    plain: bool
    judgments: int = 0
    raters: int = 0
    standings: list[Standing] = field(default_factory=list)  # best first
    matchups: list[Matchup] = field(default_factory=list)
    rubrics: list[RubricTable] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Traits:
    reliability: float  # 0..1
    side_bias: float  # log-odds towards the left


@dataclass(frozen=True)
class _Answers:
    data: Comparisons
    policies: list[int]  # the id of each contestant
    raters: list[int]  # the id of each rater, and 0 for answers that name none
    task: Codes  # [judgments]
    item: Codes  # [judgments], equal for opinions on the same two clips
    swapped: NDArray[np.bool_]  # [judgments]


def rater_traits(judgments: QuerySet[Judgment]) -> dict[int, Traits]:
    """What these judgments, all of one world, show of each rater, by id."""
    answers = _read(judgments)
    if answers is None:
        return {}
    reliability, bias = reliability_and_bias(answers.data, answers.item, answers.swapped)
    traits = map(Traits, reliability.tolist(), bias.tolist())
    return {rater: own for rater, own in zip(answers.raters, traits, strict=True) if rater}


def rater_weights(judgments: QuerySet[Judgment]) -> dict[int, float]:
    """Each rater's reliability in 0..1, by id. A judgment that names no rater has no entry."""
    return {rater: traits.reliability for rater, traits in rater_traits(judgments).items()}


def leaderboard(scope: Scope, *, plain: bool = False) -> Leaderboard:
    """The ranking within one world. It is worked out again only when its judgments change."""
    scope = scope.in_one_world()
    state = scope.judgments().aggregate(
        Count("pk"), Count("pair"), Sum("pk"), Sum("revision"), Max("created_at")
    )
    # Two tasks of one file, or two of its raters, can come to the very same sums.
    excluded = Rater.objects.filter(excluded=True).order_by("pk").values_list("pk", flat=True)
    names = Policy.objects.values_list("name", flat=True)
    key = f"leaderboard:{hash((scope, plain, *state.values(), *excluded, *names))}"
    board = cache.get(key)
    if board is None:
        board = _rank(scope, plain)
        cache.set(key, board, timeout=24 * 3600)
    return board


def _rank(scope: Scope, plain: bool) -> Leaderboard:
    answers = _read(scope.judgments().exclude(policy_a=F("policy_b")))
    if answers is None:
        return Leaderboard(scope.world, scope.simulated, plain)
    data = answers.data
    named = dict(Policy.objects.filter(pk__in=answers.policies).values_list("pk", "name"))
    names = [named[policy] for policy in answers.policies]
    fit = plain_fit(data) if plain else rater_fit(data)
    margin, gap = margins(data, fit), gaps(fit.scores)
    order = sorted(range(len(names)), key=lambda i: (-fit.scores[i].round(9), names[i]))

    ties = data.table(data.outcome == 0.5)
    ties += ties.T
    wins = data.wins() - ties / 2
    met = wins + wins.T + ties
    above = gap > margin.gaps
    skills = trueskill(data)
    by_task = _trueskill_by_task(answers, names) or [
        dict(zip(names, (s.mu for s in skills), strict=True))
    ]
    overall = overall_scores(by_task)
    notes = caveats(data, names)
    if len(by_task) > 1:
        notes.append(f"The scores pool {len(by_task)} tasks. Choose one to rank it alone.")

    standings = [
        Standing(
            names[i],
            *_interval(fit.scores[i], margin.scores[i]),
            best_rank=1 + int(above[:, i].sum()),
            worst_rank=len(names) - int(above[i].sum()),
            judgments=int(met[i].sum()),
            trueskill=skills[i].mu,
            trueskill_sigma=skills[i].sigma,
            overall=overall.get(names[i]),
        )
        for i in order
    ]
    matchups = [
        Matchup(
            names[i],
            names[j],
            int(wins[i, j]),
            int(ties[i, j]),
            int(wins[j, i]),
            *_interval(gap[i, j], margin.gaps[i, j]),
        )
        for i, j in combinations(order, 2)
        if met[i, j]
    ]
    rubrics = rubric_tables(scope.judgments(), {answers.policies[i]: names[i] for i in order})
    raters = sum(map(bool, answers.raters))
    return Leaderboard(
        scope.world, scope.simulated, plain, len(data), raters, standings, matchups, rubrics, notes
    )


def _interval(centre: float, margin: float) -> tuple[float, float, float]:
    return float(centre), float(centre - margin), float(centre + margin)


def _trueskill_by_task(answers: _Answers, names: list[str]) -> list[dict[str, float]]:
    """Each task's own ratings of those who entered it. Empty when there is a single task."""
    if not answers.task.any():
        return []
    ratings = []
    for task in range(answers.task.max() + 1):
        data = answers.data.select(answers.task == task)
        skills = trueskill(data)
        ratings.append({names[i]: skills[i].mu for i in np.union1d(data.left, data.right)})
    return ratings


def _read(judgments: QuerySet[Judgment]) -> _Answers | None:
    """The judgments as the raters saw them, in the order they were given."""
    selected = judgments.exclude(verdict=Verdict.UNSURE).order_by("pk")
    rows = np.fromiter(selected.values_list(*dict(_COLUMNS)).iterator(20_000), _COLUMNS)
    if len(rows) == 0:
        return None
    policies, sides = np.unique([rows["policy_a"], rows["policy_b"]], return_inverse=True)
    if len(policies) > MAX_CONTESTANTS:
        raise UserError(
            f"These judgments are about {len(policies):,} policies, and a ranking holds at most "
            f"{MAX_CONTESTANTS}. Choose a study or a task."
        )
    left, right = np.where(rows["swapped"], sides[::-1], sides)
    for_a = 0.5 + 0.5 * (rows["verdict"] == Verdict.A) - 0.5 * (rows["verdict"] == Verdict.B)
    outcome = np.where(rows["swapped"], 1 - for_a, for_a)
    raters, rater = np.unique(np.nan_to_num(rows["rater"]).astype(int), return_inverse=True)
    task, pair = _codes(np.nan_to_num(rows["task"])), _codes(rows["pair"])
    # With no seed, the opinions on one pair go together; with no pair, a judgment stands alone.
    seeded = _codes(rows["seed"]) * (task.max() + 1) + task
    seed = _codes(np.where(np.isnan(rows["seed"]), -1 - pair, seeded))
    # A table names no pairs, but two policies on one seed are one.
    matchup = (seed * len(policies) + sides[0]) * len(policies) + sides[1]
    item = _codes(np.where(np.isnan(rows["pair"]), matchup, -1 - pair))
    data = Comparisons(len(policies), left, right, outcome, rater, seed)
    return _Answers(data, policies.tolist(), raters.tolist(), task, item, rows["swapped"])


def _codes(values: np.ndarray) -> Codes:
    """Number the values from 0. Each NaN gets a number of its own."""
    return np.unique(values, return_inverse=True, equal_nan=False)[1]
