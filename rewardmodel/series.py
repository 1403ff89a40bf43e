"""A model's reward and its uncertainty, step by step, for the episode viewer."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from jobs.attempts import Attempt
from rewardmodel.cache import Report, cached_rows
from rewardmodel.ensemble import Scores, per_step
from rewardmodel.models import find_reward_model
from rewardmodel.reward import Reward
from rewardmodel.scoring import load_reward
from trajectories.models import Episode, Series

_IF_ENDED, _PLAYING = "Reward if it ended here", "Reward while playing"


def reward_series(
    name: str, reward: Reward, episode_ids: Sequence[int], report: Report | None = None
) -> Iterator[Series]:
    for pk, steps, rows in cached_rows(reward.encoder, episode_ids, report):
        yield from _series(name, pk, reward.score_rows(rows, steps))


def replace_series(series: Sequence[Series]) -> None:
    """An episode shows one model at a time, or twenty rounds would draw twenty lanes."""
    shown = Series.objects.filter(episode__in={each.episode_id for each in series})
    shown.filter(name__regex=f"^({_IF_ENDED}|{_PLAYING}), by ").delete()
    Series.objects.bulk_create(series, ignore_conflicts=True)


def score_episodes(attempt: Attempt) -> dict[str, Any]:
    model, ids = find_reward_model(attempt.settings["reward_model"]), attempt.settings["episodes"]
    reward, scored = load_reward(model), []
    for pk, steps, rows in cached_rows(reward.encoder, ids, attempt.progress):
        scores = reward.score_rows(rows, steps)
        with attempt.writing():
            replace_series(list(_series(model.name, pk, scores)))
        mean, deviation = (round(float(f(scores.returns)), 3) for f in (np.mean, np.std))
        scored.append({"id": pk, "reward": mean, "uncertainty": deviation})
    mean = float(np.mean([each["reward"] for each in scored]))
    return {
        "reward_model": model.name,
        "episodes": scored,
        "summary": f"Episodes scored by {model}: {len(ids):,}. Their mean reward is {mean:.2f}.",
        "links": [
            {"label": f"Watch episode {ids[0]}", "url": Episode(pk=ids[0]).get_absolute_url()}
        ],
    }


def _series(name: str, episode_id: int, scores: Scores) -> Iterator[Series]:
    for title, values in ((_IF_ENDED, scores.if_ended), (_PLAYING, scores.rows)):
        if values.any():
            data, spread = (
                per_step(each, scores.steps).astype("<f4").tobytes()
                for each in (values.mean(axis=0), values.std(axis=0))
            )
            yield Series(
                episode_id=episode_id, name=f"{title}, by {name}", data=data, spread_data=spread
            )
