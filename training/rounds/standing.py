"""How far an improvement has got, in a number and in words."""

from dataclasses import dataclass
from statistics import fmean

from django.template.defaultfilters import pluralize

from jobs.models import Job
from raters.models import Study
from training.rounds import rating
from training.rounds.models import Improvement, Round

Stage = Round.Stage
# The share of a round that is over when each stage begins.
_BEGINS = dict(zip(Stage, (0, 0.15, 0.25, 0.3, 0.65, 0.9, 0.95, 1), strict=True))


@dataclass(frozen=True)
class Standing:
    round: Round
    progress: float  # of the whole improvement
    note: str
    job: Job | None  # that is at work, or next
    awaited: Study | None  # where people are to rate


def standing_of(improvement: Improvement) -> Standing:
    round = improvement.rounds.defer("record").latest("number")
    if improvement.state == Improvement.State.DONE:
        return Standing(round, 1.0, "", None, None)
    jobs = list(round.jobs.order_by("pk").defer("settings", "result"))
    job = next((each for each in jobs if each.active), None)
    share = fmean(each.progress for each in jobs) if jobs else 0.0
    note = f"{round.get_stage_display()}{f': {job.note}' if job and job.note else ''}"
    missing = rating.shortfall(round)
    awaited = rating.awaited_study(round) if missing else None
    if awaited:
        wanted = awaited.pairs.count() if awaited == round.duel else improvement.judgments
        share, note = max(1 - missing / wanted, 0), _waiting(awaited, missing)
    begins = _BEGINS[Stage(round.stage)]
    ends = min((each for each in _BEGINS.values() if each > begins), default=1)
    progress = (round.number - 1 + begins + share * (ends - begins)) / improvement.planned_rounds
    return Standing(round, progress, f"{round}. {note}", job, awaited)


def summary_of(improvement: Improvement) -> str:
    lines = []
    for round in improvement.rounds.filter(stage=Stage.OVER).defer("record"):
        lines.append(" ".join(filter(None, [f"{round}.", round.sentence, round.warning])))
    stays = "stays" if improvement.champion_id == improvement.policy_id else "is"
    return "\n".join([*lines, f"{improvement.champion} {stays} the champion."])


def _waiting(study: Study, missing: int) -> str:
    most = "at most " if study.kind == Study.Kind.DUEL else ""
    note = f"Waiting for {most}{missing:,} more judgment{pluralize(missing)} in {study}"
    if study.state == Study.State.OPEN:
        return f"{note}."
    return f"{note}, which is {study.state}. Open it so that people can rate."
