"""Names for discovered options, from what is done in them."""

from itertools import count

import numpy as np

from training.algorithms.change_points import SIGNALS, SLOTS

_EVIDENT = 0.45  # of a signal, from which it may be part of a name
_EVIDENT_TILT = 0.8  # everybody looks down a little
_FAINT = 0.25  # which will do if nothing is evident
_PARTS = 2
# The most telling first: whoever sprints also walks, and whoever spends blocks also uses them.
_WORDS = (
    "menu",
    "use",
    "attack",
    "sprint",
    "sneak",
    "jump",
    "back",
    "strafe",
    "walk",
    "looking-down",
    "looking-up",
    "turning",
    "gain",
    "spend",
)
_COLUMNS = (*SIGNALS, *(f"slot{slot}" for slot in range(1, SLOTS + 1)))


def option_names(centres: np.ndarray) -> list[str]:
    """A different name for each of centres [options, signals], such as "use-turning"."""
    stems = [_stem(centre) for centre in centres]
    names: list[str] = []
    for stem, centre in zip(stems, centres, strict=True):
        namesakes = centres[[other == stem for other in stems]]
        name = stem + _distinction(stem, centre - namesakes.mean(0))
        numbered = (f"{name}-{number}" if number > 1 else name for number in count(1))
        names.append(next(each for each in numbered if each not in names))
    return names


def _stem(centre: np.ndarray) -> str:
    def reaching(least: float) -> list[str]:
        return [
            word
            for word in _WORDS
            if centre[SIGNALS.index(word)] >= (_EVIDENT_TILT if "looking" in word else least)
        ]

    words = reaching(_EVIDENT) or reaching(_FAINT)
    if "menu" in words:
        return "menu"
    if {"sprint", "walk"} <= set(words):
        words.remove("walk")
    return "-".join(words[:_PARTS]) or "pause"


def _distinction(stem: str, excess: np.ndarray) -> str:
    """What it does more of than the others of its name, if that is much."""
    most = _COLUMNS[int(excess.argmax())]
    if excess.max() < 0.1:
        return ""
    return "-more" if most in stem else f"-{most}"
