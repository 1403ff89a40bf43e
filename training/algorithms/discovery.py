"""Finds options in play that names none.

Recordings are cut at their change points, the stretches are clustered, and clusters are given up
for as long as the rest still tell nearly as much about how far a recording has come.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from agent.manifest import FINISH
from training.algorithms.agreement import mutual_information, tally
from training.algorithms.change_points import SIGNALS, Recording, Stretches, cut, signals_of
from training.algorithms.naming import option_names
from worlds.actions import Key
from worlds.errors import UserError
from worlds.events import Event
from worlds.playthrough import OptionSpan
from worlds.tasks import STEPS_PER_SECOND

Cutting = Callable[[np.ndarray], Stretches]
_AT_CHANGE_POINTS = partial(cut, penalty=5.0)  # the squared error that a cut has to save


@dataclass(frozen=True)
class DiscoverySettings:
    cutting: Cutting = _AT_CHANGE_POINTS
    candidates: int = 20  # clusters to begin with
    most: int = 12  # options, beside finish
    kept: float = 0.92  # of what all candidates tell about progress
    stages: int = 6  # of each measure of progress
    sample: int = 10_000  # stretches that the clusters are fitted to, in whole recordings
    restarts: int = 4


@dataclass(frozen=True)
class Repertoire:
    """The options that were found. It labels any recording, seen or not."""

    names: tuple[str, ...]  # one for each centre, then "finish"
    centres: np.ndarray  # [options, signals]
    information: float  # bits that the option tells about progress
    cutting: Cutting

    def spans(self, recording: Recording) -> list[OptionSpan]:
        actions, events = recording
        steps = len(actions) - _escaped(recording)
        spans = []
        if steps:
            stretches = self.cutting(signals_of(actions, events))
            options = cdist(stretches.signals, self.centres).argmin(1)
            new = (np.diff(options, prepend=-1) != 0) & (stretches.starts < steps)
            starts = zip(stretches.starts[new].tolist(), options[new], strict=True)
            spans = [OptionSpan(start, self.names[option]) for start, option in starts]
        return spans + [OptionSpan(steps, FINISH)] * (steps < len(actions))


def discover_options(
    recordings: Sequence[Recording], seed: int
) -> tuple[tuple[str, ...], list[list[OptionSpan]]]:
    """The options' names, of which the last is "finish", and each recording's spans."""
    repertoire = find_repertoire(recordings, seed)
    return repertoire.names, [repertoire.spans(recording) for recording in recordings]


def find_repertoire(
    recordings: Sequence[Recording], seed: int, settings: DiscoverySettings | None = None
) -> Repertoire:
    settings, rng = settings or DiscoverySettings(), np.random.default_rng(seed)
    parts, stages, drawn = [], [], 0
    for place in rng.permutation(len(recordings)).tolist():
        if drawn >= settings.sample:
            break
        actions, events = recordings[place]
        if len(actions):
            signals = signals_of(actions, events)
            parts.append(settings.cutting(signals))
            stages.append(_stages(signals, parts[-1], settings.stages))
            drawn += len(stages[-1])
    if not parts:
        raise UserError("There are no actions to find options in.")
    points = np.concatenate([part.signals for part in parts])
    lengths = np.concatenate([part.lengths for part in parts])
    tries = (_cluster(points, lengths, settings.candidates, rng) for _ in range(settings.restarts))
    centres, _ = min(tries, key=lambda tried: tried[1])
    kept, bits = _most_telling(cdist(points, centres), np.concatenate(stages), settings)
    # The stretches of the clusters that went have joined the others, and the names must fit them.
    centres = _recentred(points, lengths, centres[kept])
    return Repertoire((*option_names(centres), FINISH), centres, bits, settings.cutting)


def _escaped(recording: Recording) -> bool:
    """Whether ESC went down in the last second. In a menu the same key only closes the menu."""
    actions, events = recording
    held = actions["keys"] & Key.ESC.value != 0
    spent = held if events is None else held | (events & Event.MENU.value != 0)
    return bool((held & ~np.append(False, spent[:-1]))[-STEPS_PER_SECOND:].any())


def _stages(signals: np.ndarray, stretches: Stretches, stages: int) -> np.ndarray:
    """The moments [stretches, 2, stages] spent at each stage of two measures of progress.

    One is the share of the time that has gone, the other the share of the work that is done.
    """
    worked = signals[:, [SIGNALS.index(name) for name in ("use", "gain", "spend")]].max(1)
    stretch = np.repeat(np.arange(len(stretches.lengths)), stretches.lengths)
    tables = []
    for effort in (np.ones(len(signals)), worked):
        stage = (stages * np.cumsum(effort) / (effort.sum() + 1)).astype(int)
        tables.append(tally(stretch, stage, (len(stretches.lengths), stages)))
    return np.stack(tables, axis=1, dtype=float)


def _cluster(
    points: np.ndarray, weights: np.ndarray, most: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Weighted k-means from a k-means++ start: the centres, and the squared error left."""
    centres = points[[rng.choice(len(points), p=weights / weights.sum())]]
    while len(centres) < most:
        errors = weights * cdist(points, centres, "sqeuclidean").min(1)
        if not errors.any():
            break
        centres = np.vstack([centres, points[rng.choice(len(points), p=errors / errors.sum())]])
    for _ in range(20):
        centres = _recentred(points, weights, centres)
    return centres, float(weights @ cdist(points, centres, "sqeuclidean").min(1))


def _recentred(points: np.ndarray, weights: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each centre moved to the mean of the points that are nearest to it, if any are."""
    nearest = cdist(points, centres, "sqeuclidean").argmin(1)
    members = (np.unique(nearest)[:, None] == nearest) * weights
    means: np.ndarray = members @ points / members.sum(1, keepdims=True)
    return means


def _most_telling(
    distances: np.ndarray, stages: np.ndarray, settings: DiscoverySettings
) -> tuple[list[int], float]:
    """The clusters to keep, earliest first, and the bits that they tell about progress."""

    def tables(clusters: list[int]) -> np.ndarray:
        members = distances[:, clusters].argmin(1) == np.arange(len(clusters))[:, None]
        return np.tensordot(members, stages, 1).swapaxes(0, 1)

    def bits(clusters: list[int]) -> float:
        return float(np.mean([mutual_information(table) for table in tables(clusters)]) / np.log(2))

    kept = list(range(distances.shape[1]))
    enough = settings.kept * bits(kept)
    while len(kept) > 1:
        fewer = max(([each for each in kept if each != gone] for gone in kept), key=bits)
        if len(kept) <= settings.most and bits(fewer) < enough:
            break
        kept = fewer
    times = tables(kept)[0]
    order = np.argsort(times @ np.arange(settings.stages) / times.sum(1).clip(min=1))
    return [kept[place] for place in order], bits(kept)
