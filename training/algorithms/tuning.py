"""Tunes the planner against a learned reward. It reads no verdict and trains no lower level.

It plays in waves, and after each one fits the leanings again to every episode so far.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from math import ceil
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from rewardmodel.reward import Reward
from training.algorithms.experience import Experience
from training.algorithms.planner_learning import LearningSettings, Lesson, learn
from training.algorithms.pupils import PLAYS_A_SEED, Pupil
from worlds.seeds import TRAINING_SEEDS


@dataclass(frozen=True)
class TuningSettings:
    steps: int  # new ones; whole episodes are played, so it ends near this and not on it
    waves: int = 3  # at least
    longest_wave: int = 250_000  # steps
    # Times the median episode, after which one is stopped. A few lost ones would use most steps.
    patience: float = 3.0
    learning: LearningSettings = field(default_factory=LearningSettings)


@dataclass
class Position:
    """How far a tuning has got."""

    recalled: list[int] = field(default_factory=list)  # the stored episodes that it has read
    steps: int = 0  # new ones, in episodes that it has kept
    waves: int = 0  # begun
    wave_began: int = 0  # with this many episodes
    unplayed: list[int] = field(default_factory=list)  # seeds of the present wave


class Tuning:
    """Between any two seeds it can be saved, and then go on to the very same result."""

    def __init__(self, pupil: Pupil, reward: Reward, settings: TuningSettings, seed: int) -> None:
        self.pupil, self.position = pupil, Position()
        self._reward, self._settings, self._seed = reward, settings, seed
        self._episodes: list[Experience] = []

    @property
    def episodes(self) -> int:
        return len(self._episodes)

    def remember(self, episode_id: int, episode: Experience) -> None:
        self.position.recalled.append(episode_id)
        self._episodes.append(episode)

    def run(self, scratch: Path, tick: Callable[[int], None]) -> Iterator[dict[str, float]]:
        """Pause after each seed, and give the curves' new points after each wave."""
        at, pupil = self.position, self.pupil
        while at.unplayed or self._begin_wave():
            patience = self._patience(self._episodes[: at.wave_began])
            for plays in pupil.practise(list(at.unplayed), patience, scratch, tick):
                for each in plays:
                    scores = self._reward.score(each.glimpses, each.actions, len(each.actions))
                    self._episodes.append(
                        Experience.of(each.seed, each.trail, scores, pupil.leanings)
                    )
                    at.steps += len(each.actions)
                at.unplayed.remove(plays[0].seed)
                if at.unplayed:
                    yield {}
            at.unplayed.clear()  # what is left kept crashing
            yield self._curves()

    def learn(self) -> Lesson:
        # Episodes end in an order that depends on the number of cores. Their sum must not.
        ordered = sorted(self._episodes, key=lambda each: (each.seed[0], each.durations.tolist()))
        lesson = learn(Experience.join(ordered), self.pupil.menu, self._settings.learning)
        self.pupil.lean(lesson.leanings)
        return lesson

    def save(self, path: Path) -> None:
        tensors = vars(Experience.join(self._episodes)) | {"leanings": self.pupil.leanings}
        save_file(tensors, path, {"position": json.dumps(asdict(self.position))})

    def restore(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            self.position = Position(**json.loads(file.metadata()["position"]))
        tensors = load_file(path)
        self.pupil.lean(tensors.pop("leanings"))
        self._episodes = Experience(**tensors).split()

    def _begin_wave(self) -> bool:
        at, settings = self.position, self._settings
        patience = self._patience(self._episodes)
        lengths = [min(each.durations.sum(), patience) for each in self._episodes]
        plays = PLAYS_A_SEED if self.pupil.batched else 1
        a_seed = plays * np.mean(lengths or [self.pupil.task.max_steps / 4])
        left = settings.steps - at.steps
        wanted = min(left / max(settings.waves - at.waves, 1), settings.longest_wave)
        # A last wave of a few episodes would keep the cores waiting for the longest of them.
        if left <= 0 or (at.waves and left < max(a_seed / 2, settings.steps / 10)):
            return False
        if self._episodes and not at.waves:
            self.learn()
        rng = np.random.default_rng([self._seed, at.waves])
        seeds = rng.choice(len(TRAINING_SEEDS), ceil(wanted / a_seed), replace=False)
        at.unplayed, at.waves = (TRAINING_SEEDS.start + seeds).tolist(), at.waves + 1
        at.wave_began = len(self._episodes)
        return True

    def _patience(self, earlier: list[Experience]) -> int:
        if not (self.pupil.batched and earlier):
            return self.pupil.task.max_steps
        return ceil(self._settings.patience * np.median([each.durations.sum() for each in earlier]))

    def _curves(self) -> dict[str, float]:
        lesson, latest = self.learn(), self._episodes[self.position.wave_began :]
        return {
            "learned return": float(np.mean([each.returns[0].mean() for each in latest])),
            "episode steps": float(np.mean([each.durations.sum() for each in latest])),
            "KL from parent": lesson.divergence,
            "entropy": lesson.entropy,
        }
