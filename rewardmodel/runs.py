"""The run that fits a reward model."""

import hashlib
from typing import Any

from django.urls import reverse

from jobs.attempts import Attempt
from rewardmodel.cache import Report, cached_rows
from rewardmodel.fitting import FitSettings, fit
from rewardmodel.material import read_material
from rewardmodel.models import RewardModel, find_reward_model
from rewardmodel.opinions import spans_of
from rewardmodel.provenance import Recipe
from rewardmodel.reward import Reward, save_ensemble
from rewardmodel.scoring import load_encoder
from rewardmodel.series import replace_series, reward_series
from rewardmodel.summaries import Summaries
from rewardmodel.validation import against_length, agreement, cross_validate, folds
from trajectories.catalogue import name_for_run
from trajectories.files import scratch_file, stored
from worlds.errors import UserError

_DRAWN = 100  # episodes whose viewer shows the new model without being asked


def train_reward_model(attempt: Attempt) -> dict[str, Any]:
    def stage(begins: float, ends: float, note: str) -> Report:
        return lambda done: attempt.progress(begins + done * (ends - begins), note)

    def fitting(done: float, loss: float) -> None:
        stage(0.85, 1.0, "Fitting on every judgment")(done)
        attempt.log(round(100 * done), loss=loss)

    first = find_reward_model(name) if (name := attempt.settings.get("repeat")) else None
    recipe = Recipe.of(first) if first else Recipe.asked(attempt.settings, attempt.run.seed)
    material = read_material(recipe.record, recipe.demonstrations)
    opinions, everything = material.opinions, material.opinions + material.priors
    if not any(opinion.weight for opinion in everything):
        raise UserError("Every judgment is by a rater whose answers look like chance.")
    encoder, ids = load_encoder(recipe.encoder, recipe.world), sorted(material.sittings)
    episodes = cached_rows(encoder, ids, stage(0.0, 0.5, "Reading episodes"))
    summaries = Summaries(encoder, spans_of(everything), episodes)

    splits = folds(opinions, material.priors, material.sittings, recipe.seed)
    measuring = stage(0.5, 0.85, "Measuring held-out accuracy")
    report = cross_validate(summaries, opinions, splits, recipe.seed, measuring)
    # Judgments are dear, so the model that is kept learns from them all.
    ensemble = fit(summaries, everything, FitSettings(), recipe.seed, fitting)
    report["agreement"] = agreement(opinions)
    report["length"] = against_length(ensemble, summaries, everything)
    disputed = []
    for dispute in report.get("disputes", ()):
        at = dispute.pop("opinion")
        dispute["judgment"] = recipe.record[at].judgment
        disputed += [clip.episode for clip in opinions[at].clips]

    asked = attempt.settings["name"] or f"reward-{attempt.run.pk}"
    name = name_for_run(RewardModel, asked, attempt.run.pk)
    drawn = list(dict.fromkeys([*disputed, *reversed(ids)]))[:_DRAWN]
    series = list(reward_series(name, Reward(encoder, ensemble), drawn))
    with scratch_file("reward.safetensors") as path:
        save_ensemble(ensemble, path)
        with stored(path, "rewards") as weights, attempt.writing():
            model = RewardModel.objects.create(
                name=name_for_run(RewardModel, name, attempt.run.pk),
                encoder=encoder.name,
                weights=weights,
                sha256=hashlib.sha256(path.read_bytes()).hexdigest(),
                run=attempt.run,
                report=report,
                held_out_count=report.get("held_out", 0),
                held_out_accuracy=report.get("accuracy", {}).get("share"),
                **recipe.fields(),
            )
            replace_series(series)
            return attempt.finish(_result(model, first))


def _result(model: RewardModel, first: RewardModel | None) -> dict[str, Any]:
    summary = (
        f"Fitted {model} on {model.judgment_count:,} judgments of {model.task} in the "
        f"{model.world} world. It learned from {model.taught_by}. "
    )
    if model.held_out_accuracy is None:
        summary += "Too few could be held out to measure its accuracy."
    else:
        summary += (
            f"It picks the winner in {model.held_out_accuracy:.0%} of {model.held_out_count:,} "
            "decided judgments on held-out episodes."
        )
    result = {
        "reward_model": model.name,
        "held_out_accuracy": model.held_out_accuracy,
        "judgments": model.judgment_count,
        "world": model.world,
        "simulated": model.simulated,
        "sha256": model.sha256,
        "summary": summary,
        "links": [
            {"label": "Read its report", "url": model.get_absolute_url()},
            {
                "label": "Tune a planner with it",
                "url": reverse("training:tune", query={"reward_model": model.pk}),
            },
        ],
    }
    if first:
        result["identical"] = model.sha256 == first.sha256
        result["summary"] = f"{summary} {_likeness(model, first)}"
    return result


def _likeness(model: RewardModel, first: RewardModel) -> str:
    if model.sha256 == first.sha256:
        return f"Its weights are identical to those of {first}."
    same = (model.recipe["code"], model.encoder) == (first.recipe["code"], first.encoder)
    cause = "another processor rounds differently" if same else "the code or the encoder changed"
    return f"Its weights differ from those of {first}, most likely because {cause}."
