"""Ways to ask for each option."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, Literal

import numpy as np

Use = Literal["learned", "held_out"]


@dataclass(frozen=True)
class Wordings:
    phrases: list[str]
    fits: np.ndarray  # bool [phrases, options]: one phrase may fit several


def wordings_of(options: Sequence[str], use: Use) -> Wordings:
    listed = [_phrases(option, use) for option in options]
    phrases = sorted({phrase for each in listed for phrase in each})
    fits = np.array([[phrase in each for each in listed] for phrase in phrases], bool)
    return Wordings(phrases, fits.reshape(len(phrases), len(options)))


def _phrases(option: str, use: Use) -> list[str]:
    words = re.findall(r"[^\W_]+", option)
    name = [" ".join(words)] if use == "learned" else []
    for meaning in _table()["meaning"]:
        if option in meaning["options"]:
            return [*name, *meaning[use]]
    # A discovered option's name says what is done in it, the most telling thing first.
    parts = [_table()["parts"][word][use] for word in words if word in _table()["parts"]]
    joined = [" and ".join(each) for each in product(*parts[:2])] if parts else []
    return [*name, *joined, *(parts[0] if parts and use == "learned" else ())]


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("wordings.toml").read_text("utf-8"))
