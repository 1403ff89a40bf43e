"""A fitted reward: frames and actions in, scores out."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.torch import load_file, save_file

from rewardmodel.ensemble import Ensemble, Scores
from rewardmodel.features import Encoder, row_steps
from rewardmodel.summaries import summarise


@dataclass(frozen=True)
class Reward:
    encoder: Encoder
    ensemble: Ensemble
    limit: int = 0  # of the task's steps, where it has one

    def score(self, frames: Iterable[np.ndarray], actions: np.ndarray | None, steps: int) -> Scores:
        """Of an episode, from its frames at `row_steps(steps)`."""
        return self.score_rows(self.encoder.rows(frames, actions, steps), steps)

    def score_rows(self, rows: np.ndarray, steps: int) -> Scores:
        # Past the limit, so that an episode that uses all its time still has an ending to pay.
        horizon, stop = 2 * max(self.limit, steps), row_steps(steps) + 1
        window = int(self.ensemble.window)
        start = np.maximum(stop - (window or steps), 0)

        def worth(ends: bool) -> np.ndarray:
            return self.ensemble.worth(summarise(rows, steps, start, stop, np.array(ends)))

        ended = worth(ends=True)
        if window:
            return Scores(worth(ends=False), ended, steps, horizon)
        # Whole episodes' judgments do not say which step earned them, so the ending pays it all.
        return Scores(np.zeros_like(ended), ended * horizon / (horizon - stop), steps, horizon)


def load_ensemble(path: Path) -> Ensemble:
    tensors = load_file(path)
    ensemble = Ensemble(len(tensors["level"]), len(tensors["mean"]))
    ensemble.load_state_dict(tensors)
    return ensemble


def save_ensemble(ensemble: Ensemble, path: Path) -> None:
    save_file(ensemble.state_dict(), path)
