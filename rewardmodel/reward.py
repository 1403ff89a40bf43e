"""A fitted reward: frames and actions in, scores out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rewardmodel.ensemble import Ensemble, Scores
from rewardmodel.features import episode_features


@dataclass(frozen=True)
class Reward:
    ensemble: Ensemble
    limit: int

    def score(self, frames: Sequence[np.ndarray], actions: np.ndarray | None, steps: int) -> Scores:
        return self.score_rows(episode_features(frames, steps, actions), steps)

    def score_rows(self, rows: np.ndarray, steps: int) -> Scores:
        return replace(self.ensemble.score(rows), steps=steps, horizon=self.limit)
