"""An answer as the rater gives it, in left and right, and its translation to the pair's order."""

import math
from dataclasses import dataclass, field
from typing import Any

from raters.models import Pair, Verdict
from raters.rubrics import Rubric
from worlds.errors import UserError
from worlds.tasks import STEPS_PER_SECOND

SIDES = ("left", "right")
BROKEN = "broken"
CHOICES = (*SIDES, Verdict.TIE.value, Verdict.BOTH_BAD.value, Verdict.UNSURE.value, BROKEN)
COMPARISONS = (*SIDES, "tie", "na")
MAX_REASON = 5_000
MAX_MOMENTS = 100
MAX_REVISION = 100
MAX_SECONDS = 10**8


@dataclass(frozen=True)
class Moment:
    side: str
    seconds: float  # from the start of the clip
    good: bool


@dataclass(frozen=True)
class Answer:
    token: str
    choice: str
    revision: int = 1
    rubric: dict[str, dict[str, Any]] = field(default_factory=dict)  # left, right, better
    reason: str = ""
    moments: tuple[Moment, ...] = ()
    watched: float = 0.0  # seconds of footage that played, at whatever speed
    seconds: float | None = None  # for which the pair was on screen
    age: float = 0.0  # seconds since it was given, for one that waited offline


def read_answer(data: object) -> Answer:
    """The answer in this JSON value."""
    if not isinstance(data, dict) or not isinstance(data.get("token"), str):
        raise UserError("An answer is an object with the token of its pair.")
    if data.get("choice") not in CHOICES:
        raise UserError(f"An answer's choice is one of {', '.join(CHOICES)}.")
    reason, rubric = data.get("reason", ""), data.get("rubric", {})
    moments, revision = data.get("moments", []), data.get("revision", 1)
    if type(revision) is not int or not 1 <= revision <= MAX_REVISION:
        raise UserError(f"An answer's revision is a whole number from 1 to {MAX_REVISION}.")
    if not isinstance(reason, str) or len(reason) > MAX_REASON:
        raise UserError(f"A reason is text of at most {MAX_REASON:,} characters.")
    if not isinstance(rubric, dict) or not all(isinstance(part, dict) for part in rubric.values()):
        raise UserError("A rubric holds answers under left, right and better.")
    if not isinstance(moments, list) or len(moments) > MAX_MOMENTS:
        raise UserError(f"Moments are a list of at most {MAX_MOMENTS}.")
    return Answer(
        token=_storable(data["token"]),
        choice=data["choice"],
        revision=revision,
        rubric=rubric,
        reason=_storable(reason).strip(),
        moments=tuple(map(_read_moment, moments)),
        watched=_read_seconds(data.get("watched", 0)),
        seconds=None if data.get("seconds") is None else _read_seconds(data["seconds"]),
        age=_read_seconds(data.get("age", 0)),
    )


def translate_side(choice: str, swapped: bool) -> str:
    """Turn a side into a clip or a clip into a side. Any other word is left as it is."""
    left, right = ("b", "a") if swapped else ("a", "b")
    return {"left": left, "right": right, left: "left", right: "right"}.get(choice, choice)


def rubric_in_pair_order(answer: Answer, swapped: bool, rubric: Rubric) -> dict[str, Any] | None:
    """Only the questions that were asked and answered: silence is not a "no"."""
    stored: dict[str, Any] = {
        translate_side(side, swapped): {
            key: value
            for key, value in answer.rubric.get(side, {}).items()
            if key in rubric.each and isinstance(value, bool)
        }
        for side in SIDES
    }
    stored["better"] = {
        key: translate_side(value, swapped)
        for key, value in answer.rubric.get("better", {}).items()
        if key in rubric.better and value in COMPARISONS
    }
    return stored if any(stored.values()) else None


def moments_in_pair_order(answer: Answer, swapped: bool, pair: Pair) -> list[dict[str, Any]] | None:
    stored = []
    for moment in answer.moments:
        clip = translate_side(moment.side, swapped)
        _, start, stop = pair.clip(clip)
        step = min(start + math.floor(moment.seconds * STEPS_PER_SECOND + 1e-6), stop - 1)
        stored.append({"clip": clip, "step": step, "good": moment.good})
    return stored or None


def _read_moment(data: object) -> Moment:
    if not isinstance(data, dict) or data.get("side") not in SIDES:
        raise UserError("A moment is on the left or the right side.")
    if not isinstance(data.get("good"), bool):
        raise UserError("A moment is marked good with true or bad with false.")
    return Moment(data["side"], _read_seconds(data.get("seconds")), data["good"])


def _read_seconds(value: object) -> float:
    if not isinstance(value, int | float) or not 0 <= value <= MAX_SECONDS:
        raise UserError("A time is a number of seconds, zero or more.")
    return float(value)


def _storable(text: str) -> str:
    # JSON can carry NUL and half an emoji, and PostgreSQL stores neither.
    return text.replace("\0", "").encode(errors="replace").decode()
