"""Episodes, simulated judgments and held-out accuracy, for the reward model's benchmarks."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

import worlds
from agent.manifest import STARTER
from agent.playing import play
from rewardmodel.ensemble import Ensemble
from rewardmodel.features import Encoder, row_steps
from rewardmodel.fitting import FitSettings, fit
from rewardmodel.opinions import Opinion, spans_of
from rewardmodel.summaries import Span, Summaries
from worlds.playthrough import TIE_MARGIN
from worlds.tasks import AGENT_SIZE, VOXEL_VERSION

FIRST_SEED = 900_001
_LABELS = {"left": 1.0, "right": 0.0, "tie": 0.5, "both_bad": 0.5}


@dataclass(frozen=True)
class Play:
    frames: np.ndarray  # at row_steps
    actions: np.ndarray
    scores: np.ndarray  # the judge's, which only simulated raters and the scoring read
    success: np.ndarray


def plays(task: str, policy: str, seeds: Sequence[int], folder: Path) -> list[Play]:
    """Of `teacher`, `starter` or a checkpoint file. Those already in `folder` are not replayed."""
    player = policy if policy == "teacher" else STARTER if policy == "starter" else Path(policy)
    tag = player if isinstance(player, str) else hashlib.sha256(player.read_bytes()).hexdigest()
    files = {seed: folder / f"{task}-{VOXEL_VERSION}-{tag[:12]}-{seed}.npz" for seed in seeds}
    folder.mkdir(parents=True, exist_ok=True)
    for each in play(task, [seed for seed in seeds if not files[seed].exists()], player):
        assert each.verdict is not None
        seen = worlds.replay(
            task, each.seed, each.actions, AGENT_SIZE, row_steps(len(each.actions))
        )
        frames = np.array([frame.copy() for frame in seen])
        made = Play(frames, each.actions, each.verdict.scores, np.array(each.verdict.success))
        np.savez(files[each.seed], **vars(made))
    return [Play(**np.load(file)) for file in files.values()]


class Trial:
    """Two thirds of the episodes may be rated. The judge's verdicts on the rest are the test."""

    def __init__(self, played: Sequence[Play], summaries: Summaries, seed: int) -> None:
        self.played, self.summaries, self.seed, self.rng = played, summaries, seed, Random(seed)
        clips = self.rng.sample(whole(played), len(played))
        self.held_out, self.rated = clips[: len(clips) // 3], clips[len(clips) // 3 :]

    def random_pairs(self, count: int) -> list[tuple[Span, Span]]:
        return [(a, b) for a, b in (self.rng.sample(self.rated, 2) for _ in range(count))]

    def ask(self, teacher: str, pairs: Sequence[tuple[Span, Span]]) -> list[Opinion]:
        from raters.simulation import prefer

        opinions = []
        for a, b in pairs:
            scores = (self.played[clip.episode].scores for clip in (a, b))
            if (choice := prefer(teacher, next(scores), next(scores), self.rng)) in _LABELS:
                opinions.append(Opinion((a, b), _LABELS[choice], both_bad=choice == "both_bad"))
        return opinions

    def learn(self, opinions: Sequence[Opinion]) -> Ensemble:
        return fit(self.summaries, opinions, FitSettings(), self.seed)

    def accuracy(self, opinions: Sequence[Opinion]) -> float:
        return self.accuracy_of(
            self.learn(opinions).worth(self.summaries.of(self.held_out)).mean(0)
        )

    def accuracy_of(self, worth: np.ndarray) -> float:
        """Over all pairs of held-out episodes that the judge decides."""
        truth = np.array([self.played[clip.episode].scores.sum() for clip in self.held_out])
        gaps = (worth[:, None] - worth)[truth[:, None] - truth >= TIE_MARGIN]
        return float(np.heaviside(gaps, 0.5).mean())


def whole(played: Sequence[Play]) -> list[Span]:
    return [Span(number, 0, len(each.scores), True) for number, each in enumerate(played)]


def summarised(played: Sequence[Play], encoder: Encoder, blind: bool = False) -> Summaries:
    """`blind` hides the actions."""
    spans = spans_of([Opinion((clip, clip), 1.0) for clip in whole(played)])
    episodes = (
        (number, steps, encoder.rows(each.frames, None if blind else each.actions, steps))
        for number, each in enumerate(played)
        for steps in [len(each.scores)]
    )
    return Summaries(encoder, spans, episodes)
