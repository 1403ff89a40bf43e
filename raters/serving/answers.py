"""An answer as the rater gives it, in left and right, and its translation to the pair's order."""

import math
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from raters.models import Pair
from raters.rubrics import Rubric
from worlds.errors import UserError
from worlds.tasks import STEPS_PER_SECOND

Side = Literal["left", "right"]
Choice = Literal["left", "right", "tie", "both_bad", "unsure", "broken"]
MAX_SECONDS = 10**8
Seconds = Annotated[float, Meta(ge=0, le=MAX_SECONDS)]

SIDES: tuple[Side, Side] = ("left", "right")
BROKEN = "broken"
MAX_ANSWERS = 20  # in one exchange
MAX_REASON = 5_000
MAX_MOMENTS = 100
MAX_REVISION = 1_000


class Moment(Struct, frozen=True):
    side: Side
    seconds: Seconds  # from the start of the clip
    good: bool


class RubricAnswers(Struct, frozen=True):
    left: dict[str, bool] = {}
    right: dict[str, bool] = {}
    better: dict[str, Literal["left", "right", "tie", "na"]] = {}


class Answer(Struct, frozen=True):
    token: Annotated[str, Meta(pattern=r"^[-\w]{1,64}$")]
    choice: Choice
    revision: Annotated[int, Meta(ge=1, le=MAX_REVISION)] = 1
    rubric: RubricAnswers = msgspec.field(default_factory=RubricAnswers)
    reason: Annotated[str, Meta(max_length=MAX_REASON)] = ""
    moments: Annotated[tuple[Moment, ...], Meta(max_length=MAX_MOMENTS)] = ()
    watched: Seconds = 0.0  # of footage that played, at whatever speed
    seconds: Seconds | None = None  # that the rater spent on the pair
    age: Seconds = 0.0  # since it was given, for one that waited offline


class _Exchange(Struct):
    answers: Annotated[list[Answer], Meta(max_length=MAX_ANSWERS)] = []


def read_answers(body: bytes) -> list[Answer]:
    try:
        return msgspec.json.decode(body, type=_Exchange).answers
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UserError(f"Cannot read these answers: {error}.") from None


def translate_side(choice: str, swapped: bool) -> str:
    """Turn a side into a clip or a clip into a side. Any other word is left as it is."""
    left, right = ("b", "a") if swapped else ("a", "b")
    return {"left": left, "right": right, left: "left", right: "right"}.get(choice, choice)


def rubric_in_pair_order(answer: Answer, swapped: bool, rubric: Rubric) -> dict[str, Any] | None:
    """Only the questions that were asked and answered: silence is not a "no"."""
    stored: dict[str, Any] = {
        translate_side(side, swapped): {
            key: value for key, value in getattr(answer.rubric, side).items() if key in rubric.each
        }
        for side in SIDES
    }
    stored["better"] = {
        key: translate_side(value, swapped)
        for key, value in answer.rubric.better.items()
        if key in rubric.better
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
