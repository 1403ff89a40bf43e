"""Scoring with a stored reward model."""

from collections.abc import Callable, Iterator, Sequence

from rewardmodel.cache import cached_features
from rewardmodel.ensemble import Ensemble, Scores
from rewardmodel.models import RewardModel
from rewardmodel.reward import Reward
from trajectories.files import local_copy
from trajectories.models import Episode
from worlds.tasks import TASKS


def load_reward(model: RewardModel) -> Reward:
    return Reward(Ensemble.load(local_copy(model.weights)), TASKS[model.task.name].max_steps)


def episode_scores(
    model: RewardModel, episode_ids: Sequence[int], report: Callable[[float], None] | None = None
) -> Iterator[Scores]:
    reward = load_reward(model)
    features = cached_features(episode_ids, report or (lambda done: None))
    for pk, rows in zip(episode_ids, features, strict=True):
        yield reward.score_rows(rows, Episode.objects.get(pk=pk).steps)
