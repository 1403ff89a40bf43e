"""What a study will take and can show before it runs, and what each rater is owed after it."""

import csv
import io
import re
from dataclasses import astuple, dataclass, fields
from math import ceil, comb

from django.db.models import Avg, Count, F, Sum
from django.db.models.functions import Greatest

from raters.enrolling import leaving_code
from raters.exchange.spreadsheets import FORMULA
from raters.models import Role, Study
from raters.rubrics import rubric_for
from raters.serving.taught import showing, taught_episodes
from worlds.tasks import STEPS_PER_SECOND

# Until raters have been timed: one viewing at normal speed, and these.
DECIDING_SECONDS = 5
QUESTION_SECONDS = 3
REASON_SECONDS = 25
MOMENTS_SECONDS = 10
BRIEFING_SECONDS = 120
TIMED_ENOUGH = 30  # answers
SAMPLE = 20_000  # pairs whose length is averaged


@dataclass(frozen=True)
class Estimate:
    pairs: int
    kept_out: int  # further pairs, with an episode of the examples or the practice
    seeds: int
    judgments: int
    raters: int  # the fewest that can give them
    seconds_a_pair: float
    measured: bool  # whether that time is this study's raters' own
    rater_minutes: float
    cost: float
    # Between two policies: found four times in five at the 5% level, if no answer is a tie.
    detectable_win_rate: float | None


@dataclass(frozen=True)
class Payment:
    rater: str
    account: str
    prolific_id: str
    prolific_session: str
    outcome: str
    code: str
    pairs_rated: int
    active_minutes: float
    pay: float
    excluded: bool


def estimate(study: Study) -> Estimate:
    from raters.statistics.stopping import detectable_win_rate  # loads numpy

    longer = Greatest(F("stop_a") - F("start_a"), F("stop_b") - F("start_b"))
    taught = showing(taught_episodes(study))
    blind = study.pairs.exclude(taught)
    sample = blind.annotate(longer=longer)[:SAMPLE]
    steps = sample.aggregate(mean=Avg("longer", default=0))["mean"]
    pairs = blind.count()
    seeds = blind.aggregate(seeds=Count("seed", distinct=True))["seeds"]
    judgments = pairs * (study.opinions or 1)
    if study.budget is not None and pairs:
        judgments = study.budget if study.opinions is None else min(study.budget, judgments)
    checks = min(study.gold_share * study.has_gold + study.repeat_share, 0.9)
    shown = judgments / (1 - checks)
    raters = max(study.opinions or 1, ceil(judgments / max(pairs, 1)))
    raters = max(raters, ceil(shown / study.quota)) if study.quota else raters
    timed = study.enrolments.aggregate(
        answers=Sum("answered", default=0), seconds=Sum("active_seconds", default=0.0)
    )
    measured = timed["answers"] >= TIMED_ENOUGH and not study.simulated
    if measured:
        each = timed["seconds"] / timed["answers"]
        seconds = shown * each
    else:
        each = steps / STEPS_PER_SECOND + _answering_seconds(study)
        practice = study.pairs.filter(role=Role.PRACTICE).count()
        seconds = shown * each + raters * (BRIEFING_SECONDS + practice * each)
    matchups = max(comb(study.policies.count(), 2), 1)
    # More opinions on one seed say little more about the policies, so each seed counts once.
    independent = min(judgments // matchups, seeds or pairs // matchups)
    return Estimate(
        pairs=pairs,
        kept_out=study.pairs.filter(taught).exclude(role=Role.PRACTICE).count(),
        seeds=seeds,
        judgments=judgments,
        raters=raters,
        seconds_a_pair=each,
        measured=measured,
        rater_minutes=seconds / 60,
        cost=seconds / 3600 * study.hourly_pay,
        detectable_win_rate=detectable_win_rate(
            independent, sequential=study.kind == Study.Kind.DUEL
        ),
    )


def payments(study: Study) -> list[Payment]:
    """Private: it is the one place where a pseudonym stands beside an account or a Prolific id."""
    enrolments = study.enrolments.filter(rater__simulated=False).select_related("rater__user")
    return [
        Payment(
            rater=enrolment.rater.pseudonym,
            account=enrolment.rater.user.get_username() if enrolment.rater.user else "",
            prolific_id=enrolment.prolific_id,
            prolific_session=enrolment.prolific_session,
            outcome=enrolment.outcome,
            code=leaving_code(study, enrolment),
            pairs_rated=enrolment.answered,
            active_minutes=round(enrolment.active_seconds / 60, 1),
            pay=round(enrolment.active_seconds / 3600 * study.hourly_pay, 2),
            excluded=enrolment.rater.excluded,
        )
        for enrolment in enrolments.order_by("pk")
    ]


def payment_sheet(study: Study) -> str:
    """The payments as CSV."""
    sheet = io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow(field.name for field in fields(Payment))
    for payment in payments(study):
        writer.writerow(re.sub(FORMULA, r"'\g<0>", str(cell)) for cell in astuple(payment))
    return sheet.getvalue()


def _answering_seconds(study: Study) -> float:
    seconds = DECIDING_SECONDS + MOMENTS_SECONDS * study.ask_moments
    if study.ask_rubric and study.task:
        rubric = rubric_for(study.task.name)
        seconds += QUESTION_SECONDS * (2 * len(rubric.each) + len(rubric.better))
    return seconds + REASON_SECONDS * (study.reasons != Study.Reasons.OFF)
