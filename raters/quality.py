"""How well each rater does, how far raters agree, and excluding one."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Avg, Count, F, Q, QuerySet

from raters.models import (
    DECIDED,
    Assignment,
    Judgment,
    Pair,
    Rater,
    Role,
    Study,
    Verdict,
    counted_judgments,
)
from raters.serving import leases
from raters.serving.ledger import Tally, locked, update_wanted
from raters.serving.recording import is_right
from raters.statistics.agreement import krippendorff_alpha
from worlds.errors import UserError

MAX_REASON = 500


@dataclass(frozen=True)
class RaterQuality:
    rater: Rater
    judgments: int
    seconds: float | None  # a pair, on average
    left_share: float | None  # of the answers that chose a side
    reliability: float | None  # 0 to 1
    side_bias: float | None  # log-odds towards the left
    gold_right: int
    gold_seen: int
    repeats_same: int
    repeats_seen: int


def rater_quality(study: Study) -> list[RaterQuality]:
    """The least reliable first. Excluded raters are measured too, so that one can reconsider."""
    from raters.standings import rater_traits  # loads numpy

    work = study.judgments.filter(role=Role.WORK)
    left = Q(verdict=Verdict.A, swapped=False) | Q(verdict=Verdict.B, swapped=True)
    totals = {
        row["rater"]: row
        for row in work.values("rater").annotate(
            count=Count("pk"),
            mean_seconds=Avg("seconds"),
            sided=Count("pk", filter=Q(verdict__in=DECIDED)),
            left=Count("pk", filter=left),
        )
    }
    traits = rater_traits(work.exclude(verdict=Verdict.UNSURE))
    gold, repeats = _gold_marks(study), _repeat_marks(study)
    report = []
    for rater in Rater.objects.filter(pk__in=work.values("rater")).select_related("user"):
        total, own = totals[rater.pk], traits.get(rater.pk)
        report.append(
            RaterQuality(
                rater=rater,
                judgments=total["count"],
                seconds=total["mean_seconds"],
                left_share=total["left"] / total["sided"] if total["sided"] else None,
                reliability=own.reliability if own else None,
                side_bias=own.side_bias if own else None,
                gold_right=gold[rater.pk, True],
                gold_seen=gold[rater.pk, True] + gold[rater.pk, False],
                repeats_same=repeats[rater.pk, True],
                repeats_seen=repeats[rater.pk, True] + repeats[rater.pk, False],
            )
        )
    return sorted(report, key=lambda row: (row.reliability or 0, row.rater.pk))


def agreement(study: Study) -> float | None:
    """Krippendorff's alpha over A, B and a tie of either kind. None until a pair has two."""
    answers = counted_judgments(study).exclude(pair=None).values_list("pair", "verdict")
    return krippendorff_alpha(
        (pair, verdict if verdict in DECIDED else Verdict.TIE) for pair, verdict in answers
    )


def set_excluded(rater: Rater, excluded: bool, reason: str = "") -> None:
    """Leave the rater's judgments out of every result, or let them back in. Nothing is deleted.

    The pairs that they answered want another opinion while they are out.
    """
    if len(reason) > MAX_REASON or "\0" in reason:
        raise UserError(f"A reason is plain text of at most {MAX_REASON} characters.")
    with transaction.atomic(), ExitStack() as locks:
        ids = rater.enrolments.order_by("study").values_list("study", flat=True)
        studies = [locks.enter_context(locked(study_id)) for study_id in ids]
        changed = Rater.objects.filter(pk=rater.pk, excluded=not excluded).update(excluded=excluded)
        Rater.objects.filter(pk=rater.pk).update(exclusion_reason=reason if excluded else "")
        for study in studies if changed else ():
            theirs = Assignment.objects.filter(enrolment__study=study, enrolment__rater=rater)
            leases.release(study, theirs.filter(state=Assignment.State.LEASED))
            answered = theirs.filter(role=Role.WORK, state=Assignment.State.ANSWERED)
            pairs = Pair.objects.filter(pk__in=answered.values("pair"))
            pairs.update(taken=F("taken") + (-1 if excluded else 1))
            update_wanted(study, pairs)
            Tally(study).recount()
    rater.refresh_from_db()


def _gold_marks(study: Study) -> Counter[tuple[int, bool]]:
    gold = study.judgments.filter(role=Role.GOLD, pair__role=Role.GOLD)
    rows = gold.values_list("rater", "verdict", "pair__expected")
    return Counter((rater, is_right(verdict, expected)) for rater, verdict, expected in rows)


def _repeat_marks(study: Study) -> Counter[tuple[int, bool]]:
    repeats = study.judgments.filter(role=Role.REPEAT)
    again = {(rater, pair): said for rater, pair, said in _said(repeats)}
    first = Judgment.objects.filter(role=Role.WORK, pair__in=repeats.values("pair"))
    return Counter(
        (rater, is_right(again[rater, pair], said))
        for rater, pair, said in _said(first)
        if (rater, pair) in again
    )


def _said(judgments: QuerySet[Judgment]) -> list[tuple[int, int, str]]:
    return list(judgments.values_list("rater", "pair", "verdict"))
