"""A clip as one vector: how it ends, what led up to that, and what was done in all.

A fit keeps only these, so neither its time nor its memory grows with the clips' length.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rewardmodel.features import ACTION_GROUPS, ACTION_WIDTH, CUT_OFF, STRIDE, Encoder

_RECENT = 4  # rows: two seconds


class Span(NamedTuple):
    """Steps `start` up to but not including `stop`."""

    episode: int
    start: int
    stop: int
    ends: bool  # the play is over at `stop`, or is imagined to be

    @property
    def steps(self) -> int:
        return self.stop - self.start


def input_groups(encoder: Encoder) -> list[int]:
    """The widths of a summary's parts. One more column, the time, follows them."""
    return [*encoder.picture_groups * 3, *[*ACTION_GROUPS.values()] * 2, 1]


def summarise(
    rows: np.ndarray, steps: int, start: np.ndarray, stop: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """float32 [clips, inputs] for clips of one episode. Nothing before a clip's start is read."""
    last = np.where(stop == steps, len(rows) - 1, (stop - 1 + STRIDE // 2) // STRIDE)
    first = np.minimum(-(-start // STRIDE), last)
    sums = np.zeros((len(rows) + 1, rows.shape[1]), np.float32)
    sums[1:] = rows
    np.cumsum(sums, axis=0, out=sums)
    lately = np.maximum(first, last + 1 - _RECENT)
    recent = (sums[last + 1] - sums[lately]) / (last + 1 - lately)[:, None]
    total = sums[last + 1] - sums[first]
    picture, actions = slice(CUT_OFF - ACTION_WIDTH), slice(CUT_OFF - ACTION_WIDTH, CUT_OFF)
    parts = [
        rows[last, picture],
        recent[:, picture],
        total[:, picture] / (last + 1 - first)[:, None],
        recent[:, actions],
        np.log1p(np.abs(total[:, actions])),
        np.where(ends, rows[last, CUT_OFF] * (stop == steps), 1),
        # Raters weigh a delay against the time already taken, and the first seconds are nothing.
        np.log(stop + 100),
    ]
    return np.column_stack(parts).astype(np.float32)


class Summaries:
    """Of these spans, from each episode's id, steps and rows, which are read once and let go."""

    def __init__(
        self,
        encoder: Encoder,
        spans: Iterable[Span],
        episodes: Iterable[tuple[int, int, np.ndarray]],
    ) -> None:
        self.groups = input_groups(encoder)
        self._places = {span: place for place, span in enumerate(dict.fromkeys(spans))}
        self._table = np.full((len(self._places), sum(self.groups) + 1), np.nan, np.float32)
        of_episode = defaultdict(list)
        for span in self._places:
            of_episode[span.episode].append(span)
        for episode, steps, rows in episodes:
            if wanted := of_episode[episode]:
                _, start, stop, ends = np.array(wanted).T
                places = [self._places[span] for span in wanted]
                self._table[places] = summarise(rows, steps, start, stop, ends)

    def of(self, spans: Sequence[Span]) -> np.ndarray:
        return self._table[[self._places[span] for span in spans]]
