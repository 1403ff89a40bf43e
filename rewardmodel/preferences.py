"""Turns stored judgments into the arrays of a fit, and splits them by seed."""

from dataclasses import dataclass

import numpy as np

from raters.models import Verdict
from raters.standings import rater_weights
from rewardmodel.evidence import Pool
from rewardmodel.fitting import Preferences
from worlds.tasks import TASKS

HELD_OUT_SHARE = 0.2
_LABELS: dict[str, float] = {
    Verdict.A: 1.0,
    Verdict.B: 0.0,
    Verdict.TIE: 0.5,
    Verdict.BOTH_BAD: 0.5,
}
_CLIP = ("episode_{}", "start_{}", "stop_{}", "episode_{}__steps", "episode_{}__incomplete")
_SITTING = ("episode_{}__seed", "episode_{}__recording", "episode_{}")


@dataclass(frozen=True)
class Material:
    preferences: Preferences
    episode_ids: list[int]  # what `preferences.episode` counts through
    sittings: np.ndarray  # int [pairs, 2]: clips of one seed or recording share a number
    record: list[tuple[int, int, float]]  # each judgment's id, revision and weight


def read_material(pool: Pool) -> Material:
    columns = [
        f"pair__{name.format(side)}"
        for names in (_CLIP, _SITTING)
        for side in "ab"
        for name in names
    ]
    rows = list(
        pool.judgments.order_by("pk").values_list("pk", "revision", "rater", "verdict", *columns)
    )
    trust = rater_weights(pool.judgments)
    record = [(pk, revision, round(trust.get(rater, 1.0), 4)) for pk, revision, rater, *_ in rows]

    clips = np.array([row[4:14] for row in rows], np.int64).reshape(-1, 2, len(_CLIP))
    episode, start, stop, steps, incomplete = clips.transpose(2, 0, 1)
    episode_ids, episode = np.unique(episode, return_inverse=True)
    # An operator's own task has no limit, and even its longest episode must have an ending.
    spec = TASKS.get(pool.task.name)
    limit = np.maximum(spec.max_steps, steps) if spec else 2 * steps.max()
    played_share = np.where(
        (stop == steps) & (incomplete == 0), (stop - start) / (limit - start), 1.0
    )
    labels, weights = np.array([_LABELS[row[3]] for row in rows]), np.array(record)[:, 2]
    preferences = Preferences(episode, start, stop, played_share, labels, weights)

    names = [[_sitting(*row[14:17]), _sitting(*row[17:20])] for row in rows]
    sittings = np.unique(names, return_inverse=True)[1]
    return Material(preferences, episode_ids.tolist(), sittings, record)


def _sitting(seed: int | None, recording: str, episode_id: int) -> str:
    if seed is not None:
        return f"seed {seed}"
    return f"recording {recording}" if recording else f"episode {episode_id}"


def split_by_sitting(sittings: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The pairs to learn from and those held out. One that has a clip in each is in neither."""
    count = sittings.max() + 1
    ranks = np.random.default_rng(seed).permutation(count)[sittings]
    # Pairs that join two sittings are held out only when both are, so more sittings have to be.
    same = np.mean(sittings[:, 0] == sittings[:, 1]) > 0.5
    held_out = ranks < round(count * (HELD_OUT_SHARE if same else 1.7 * HELD_OUT_SHARE))
    return np.flatnonzero(~held_out.any(axis=1)), np.flatnonzero(held_out.all(axis=1))
