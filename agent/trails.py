"""A planner's decisions in one episode as arrays, whatever its options are made of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from worlds.playthrough import OptionSpan
from worlds.tasks import AGENT_SIZE

FramesAt = Callable[[np.ndarray], Iterable[np.ndarray]]  # the small frames of these sorted steps
_LEAST_CHANCE = 1e-6  # a span's probabilities are rounded to four places


@dataclass(frozen=True)
class Trail:
    starts: np.ndarray  # [decisions] steps
    cues: np.ndarray  # [decisions, cues], as the planner's leanings read them
    chosen: np.ndarray  # [decisions, choices]
    offered: np.ndarray  # [decisions, values]: the log-chances of every choice, side by side


def shrunk(pov: np.ndarray) -> np.ndarray:
    """The small frame of an observation: averaged by area, as recordings are for training."""
    return np.array(Image.fromarray(pov).resize(AGENT_SIZE, Image.Resampling.BOX))


def recorded_chances(spans: Sequence[OptionSpan], options: Sequence[str]) -> np.ndarray:
    """The options' log-chances [decisions, options] as they were in play.

    Working them out again from a video would give nearly the same, but not quite.
    """
    chances = np.array([[span.probabilities.get(name, 0.0) for name in options] for span in spans])
    return np.asarray(np.log(np.maximum(chances, _LEAST_CHANCE)))
