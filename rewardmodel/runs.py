"""The run that fits a reward model."""

from typing import Any

import numpy as np
from django.urls import reverse

from jobs.attempts import Attempt
from rewardmodel.cache import cached_features
from rewardmodel.evidence import choose_pool, free_name
from rewardmodel.features import ENCODER
from rewardmodel.fitting import FitSettings, Footage, fit, predict
from rewardmodel.models import RewardModel
from rewardmodel.preferences import Material, read_material, split_by_sitting
from trajectories.files import scratch_file, stored

FEWEST_HELD_OUT = 5  # decided judgments; an accuracy on fewer says nothing
_READING, _MEASURING = 0.6, 0.8  # the progress by the end of each stage


def train_reward_model(attempt: Attempt) -> dict[str, Any]:
    pool, seed = choose_pool(attempt.settings), attempt.run.seed
    material = read_material(pool)
    footage = Footage(
        cached_features(
            material.episode_ids, lambda done: attempt.progress(done * _READING, "Reading episodes")
        )
    )
    held_out_count, accuracy = _held_out_accuracy(attempt, footage, material)

    def report(done: float, loss: float) -> None:
        attempt.progress(_MEASURING + done * (1 - _MEASURING), "Fitting on every judgment")
        attempt.log(round(100 * done), loss=loss)

    # Judgments are dear, so the model that is kept learns from the held-out ones too.
    ensemble = fit(footage, material.preferences, FitSettings(), seed, report)
    with scratch_file("reward.safetensors") as path:
        ensemble.save(path)
        with stored(path, "rewards") as weights, attempt.writing():
            model = RewardModel.objects.create(
                name=free_name(attempt.settings["name"] or f"reward-{attempt.run.pk}"),
                task=pool.task,
                world=pool.world,
                simulated=pool.simulated,
                encoder=ENCODER,
                weights=weights,
                run=attempt.run,
                judgments=material.record,
                judgment_count=len(material.record),
                held_out_count=held_out_count,
                held_out_accuracy=accuracy,
            )
            return attempt.finish(_result(model, str(pool)))


def _held_out_accuracy(
    attempt: Attempt, footage: Footage, material: Material
) -> tuple[int, float | None]:
    preferences, seed = material.preferences, attempt.run.seed
    learned, held_out = split_by_sitting(material.sittings, seed)
    tested = preferences.take(held_out[preferences.label[held_out] != 0.5])
    if min(len(tested.label), len(learned)) < FEWEST_HELD_OUT:
        return 0, None

    def report(done: float, loss: float) -> None:
        attempt.progress(_READING + done * (_MEASURING - _READING), "Measuring held-out accuracy")

    ensemble = fit(footage, preferences.take(learned), FitSettings(), seed, report)
    margins = predict(ensemble, footage, tested).mean(axis=0)
    return len(margins), float(np.mean((margins > 0) == (tested.label == 1)))


def _result(model: RewardModel, source: str) -> dict[str, Any]:
    measured = "Too few could be held out to measure its accuracy."
    if model.held_out_accuracy is not None:
        measured = (
            f"It picks the winner in {model.held_out_accuracy:.0%} of {model.held_out_count:,} "
            "decided judgments on held-out episodes."
        )
    tune = f"{reverse('training:tune')}?reward_model={model.pk}"
    return {
        "reward_model": model.name,
        "held_out_accuracy": model.held_out_accuracy,
        "judgments": model.judgment_count,
        "world": model.world,
        "simulated": model.simulated,
        "summary": f"Fitted {model} on {model.judgment_count:,} judgments of {source}. {measured}",
        "links": [{"label": "Tune a planner with it", "url": tune}],
    }
