"""An episode as the planner's learner may know it: its decisions and their learned returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from agent.trails import Trail
from rewardmodel.ensemble import Scores
from rewardmodel.features import STRIDE


@dataclass(frozen=True)
class Experience:
    """The decisions of any number of episodes, in a row. Values are all choices' side by side."""

    episode: np.ndarray  # [decisions], counting from 0
    seed: np.ndarray  # [decisions] of the world; its episodes share some of their luck
    durations: np.ndarray  # [decisions] in steps
    cues: np.ndarray  # [decisions, cues]
    chosen: np.ndarray  # [decisions, choices]
    offered: np.ndarray  # [decisions, values]: the log-chances that the choice was drawn from
    shifts: np.ndarray  # [decisions, values]: how much of that this tuning had added by then
    returns: np.ndarray  # [decisions, members] of the whole episode
    if_finished: np.ndarray  # [decisions, members]: the return, had it finished there

    @classmethod
    def of(cls, seed: int, trail: Trail, scores: Scores, leanings: np.ndarray) -> "Experience":
        """One episode, played with these `leanings` [cues, values] on top of the parent's."""
        count = len(trail.starts)
        return cls(
            episode=np.zeros(count, np.int64),
            seed=np.full(count, seed),
            durations=np.diff(trail.starts, append=scores.steps),
            cues=trail.cues.astype(np.float16),
            chosen=trail.chosen,
            offered=trail.offered.astype(np.float32),
            shifts=(trail.cues @ leanings).astype(np.float32),
            returns=np.tile(scores.returns, (count, 1)).astype(np.float32),
            if_finished=scores.if_ended[:, trail.starts // STRIDE].T.astype(np.float32),
        )

    @classmethod
    def join(cls, parts: Sequence["Experience"]) -> "Experience":
        columns = {name: [vars(part)[name] for part in parts] for name in vars(parts[0])}
        before = np.cumsum([0, *(part.episodes for part in parts[:-1])])
        columns["episode"] = [own + n for own, n in zip(columns["episode"], before, strict=True)]
        return cls(**{name: np.concatenate(column) for name, column in columns.items()})

    def split(self) -> list["Experience"]:
        """Into its episodes."""
        columns = vars(self) | {"episode": np.zeros_like(self.episode)}
        parts = (np.split(column, self.firsts[1:]) for column in columns.values())
        return [Experience(*episode) for episode in zip(*parts, strict=True)]

    @property
    def episodes(self) -> int:
        return int(self.episode[-1]) + 1

    @property
    def firsts(self) -> np.ndarray:
        """Each episode's first decision."""
        return np.flatnonzero(np.diff(self.episode, prepend=-1))


@dataclass(frozen=True)
class Menu:
    """What a planner chooses among, which is also how cues and values are laid out."""

    options: tuple[str, ...]
    manners: tuple[tuple[str, ...], ...]  # each further choice's values, in words
    finish: int  # among the options

    @property
    def values(self) -> list[str]:
        return [*self.options, *(value for manner in self.manners for value in manner)]

    @property
    def spans(self) -> list[slice]:
        """Each choice's place among the values."""
        edges = np.cumsum([0, len(self.options), *map(len, self.manners)]).tolist()
        return [slice(*edge) for edge in pairwise(edges)]

    @property
    def time_cue(self) -> int:
        """Before it come the start and each option that may have ended; after it, the view."""
        return len(self.options) + 1

    def taken(self, chosen: np.ndarray) -> np.ndarray:
        """One-hot [decisions, values]."""
        taken = np.zeros((len(chosen), len(self.values)))
        np.put_along_axis(taken, chosen + [span.start for span in self.spans], 1, axis=1)
        return taken
