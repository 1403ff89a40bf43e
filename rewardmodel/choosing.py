"""Which pairs are worth a rater's time."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from rewardmodel.ensemble import Ensemble, win_chance
from rewardmodel.fitting import FitSettings
from rewardmodel.summaries import Span, Summaries

_NEWEST = 2.0  # times the value, for each clip of the newest policy
_WEAR = 0.3  # of a pair's value that is left each time one of its clips has been shown


@dataclass(frozen=True)
class Candidates:
    clips: Sequence[Span]
    newest: Collection[int] = ()  # the episodes of the newest policy


def choose(
    ensemble: Ensemble | None,
    summaries: Summaries,
    candidates: Candidates,
    asked: Sequence[tuple[Span, Span]],
    count: int,
    rng: np.random.Generator,
) -> list[tuple[Span, Span]]:
    """The best first. With no ensemble yet, variety and the newest policy decide alone."""
    clips = candidates.clips
    episodes = np.array([clip.episode for clip in clips])
    value = rng.uniform(0.9, 1, (len(clips), len(clips)))
    if ensemble:
        value *= _disagreement(ensemble, summaries.of(clips)) + 1e-12
    shown = Counter(clip for pair in asked for clip in pair)
    appeal = np.array(
        [_WEAR ** shown[clip] * _NEWEST ** (clip.episode in candidates.newest) for clip in clips]
    )
    value *= np.triu(episodes[:, None] != episodes) * appeal[:, None] * appeal
    places = {clip: place for place, clip in enumerate(clips)}
    for pair in asked:
        if all(clip in places for clip in pair):
            value[tuple(sorted(places[clip] for clip in pair))] = 0
    chosen: list[tuple[Span, Span]] = []
    while len(chosen) < count and value.any():
        first, second = divmod(int(value.argmax()), len(clips))
        chosen.append((clips[first], clips[second]))
        value[first, second] = 0
        value[[first, second]] *= _WEAR
        value[:, [first, second]] *= _WEAR
    return chosen


def _disagreement(ensemble: Ensemble, summaries: np.ndarray) -> np.ndarray:
    """[clips, clips] how much of the members' dispute over all the clips an answer would settle.

    Their dispute over the pair alone would single out oddities, which teach little about the rest.
    """
    grades = ensemble.grades(summaries)
    chances = win_chance(grades[:, None], grades[None], FitSettings.slip_chance).numpy()
    standings = chances.mean(axis=1)  # [clips, members]
    standings -= standings.mean(axis=1, keepdims=True)
    expected = chances.mean(axis=-1)
    dissent = chances - expected[..., None]
    settled = np.sum(dissent @ (standings.T @ standings) * dissent, axis=-1)
    gain: np.ndarray = settled.clip(min=0) / (expected * (1 - expected))
    return gain
