"""Turns stored judgments into the opinions of a fit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import QuerySet

from raters.models import Judgment, Verdict
from raters.standings import rater_weights
from rewardmodel.opinions import Mark, Opinion
from rewardmodel.summaries import Span
from trajectories.models import Episode
from worlds.errors import UserError

DEMONSTRATIONS_WEIGHT = 20.0  # in all, counted in judgments, so that raters soon overrule them
_LABELS: dict[str, float] = {
    Verdict.A: 1.0,
    Verdict.B: 0.0,
    Verdict.TIE: 0.5,
    Verdict.BOTH_BAD: 0.5,
}
_FAULTS = ("harmed_village",)  # the rubric's questions to which the good answer is no
_ANSWER = ("revision", "verdict", "rubric", "moments")
_CLIPS = [f"pair__{name}_{side}" for side in "ab" for name in ("episode", "start", "stop")]
_AT_ONCE = 900  # ids in a query


class Entry(NamedTuple):
    """A judgment as a model records it."""

    judgment: int
    revision: int
    weight: float


@dataclass(frozen=True)
class Material:
    opinions: list[Opinion]  # one for each entry of the record
    sittings: dict[int, str]  # by episode: those of one seed or recording share a name
    priors: list[Opinion] = field(default_factory=list)  # from demonstrations


class _Known(NamedTuple):
    steps: int
    incomplete: bool
    seed: int | None
    recording: str


def record_of(judgments: QuerySet[Judgment]) -> list[Entry]:
    """The judgments as they stand now, each weighted by its rater's reliability."""
    rows = list(judgments.order_by("pk").values_list("pk", "revision", "rater"))
    trust = rater_weights(judgments) if rows else {}
    return [Entry(pk, revision, round(trust.get(rater, 1.0), 4)) for pk, revision, rater in rows]


def read_material(record: Sequence[Entry], shown: Sequence[Sequence[int]] = ()) -> Material:
    """The recorded revisions, even if they were changed since. `shown` are demonstration pairs."""
    ids = [entry.judgment for entry in record]
    rows = _by_id(Judgment.objects.all(), ids, (*_CLIPS, "earlier", *_ANSWER), "judgments")
    episode_ids = {row[at] for row in rows.values() for at in (0, 3)}.union(*shown)
    episodes = _by_id(Episode.objects.all(), episode_ids, _Known._fields, "episodes")
    known = {pk: _Known(*row) for pk, row in episodes.items()}

    def span(episode: int, start: int, stop: int) -> Span:
        ends = stop == known[episode].steps and not known[episode].incomplete
        return Span(episode, start, stop, ends)

    opinions = []
    for judgment, revision, weight in record:
        row = rows[judgment]
        answers = [*(row[6] or []), dict(zip(_ANSWER, row[7:], strict=True))]
        answer = next((each for each in answers if each["revision"] == revision), None)
        if answer is None:
            raise UserError(f"Revision {revision} of judgment {judgment} is no longer stored.")
        opinions.append(_opinion((span(*row[:3]), span(*row[3:6])), answer, weight))
    each = min(DEMONSTRATIONS_WEIGHT / max(len(shown), 1), 1.0)
    priors = [
        Opinion((span(good, 0, known[good].steps), span(bad, 0, known[bad].steps)), 1.0, each)
        for good, bad in shown
    ]
    return Material(opinions, {pk: _sitting(pk, episode) for pk, episode in known.items()}, priors)


def _by_id(
    rows: QuerySet[Any], ids: Iterable[int], columns: Sequence[str], what: str
) -> dict[int, Sequence[Any]]:
    wanted, found = sorted(ids), {}
    for start in range(0, len(wanted), _AT_ONCE):
        some = rows.filter(pk__in=wanted[start : start + _AT_ONCE]).values_list("pk", *columns)
        found.update({row[0]: row[1:] for row in some})
    if gone := len(wanted) - len(found):
        raise UserError(f"{gone:,} of the {what} that it learns from have been deleted.")
    return found


def _opinion(clips: tuple[Span, Span], answer: dict[str, Any], weight: float) -> Opinion:
    verdict, rubric = answer["verdict"], answer["rubric"] or {}
    return Opinion(
        clips,
        _LABELS[verdict],
        weight,
        both_bad=verdict == Verdict.BOTH_BAD,
        merits=[
            {key: bool(yes) != (key in _FAULTS) for key, yes in rubric.get(side, {}).items()}
            for side in "ab"
        ],
        better_at=[_LABELS[side] for side in rubric.get("better", {}).values() if side in _LABELS],
        marks=[
            Mark("ab".index(moment["clip"]), moment["step"], moment["good"])
            for moment in answer["moments"] or ()
        ],
    )


def _sitting(pk: int, episode: _Known) -> str:
    if episode.seed is not None:
        return f"seed {episode.seed}"
    return f"recording {episode.recording}" if episode.recording else f"episode {pk}"
