"""The run that labels episodes which came without actions. One that is stopped loses no label."""

from typing import Any

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize
from django.urls import reverse

from jobs.attempts import Attempt
from training.algorithms.descent import pick_device
from training.algorithms.inverse.cues import room_for_cues
from training.algorithms.inverse.network import InverseNetwork
from training.inverse.learning import skipped_line
from training.inverse.orders import bare_videos, find_inverse_model
from training.inverse.watching import watch
from training.models import InferredActions
from trajectories.files import local_copy
from trajectories.models import Episode
from worlds.errors import UserError


def label_videos(attempt: Attempt) -> dict[str, Any]:
    model = find_inverse_model(attempt.settings["model"])
    try:
        network = InverseNetwork.load(local_copy(model.weights))
    except FileNotFoundError:
        raise UserError(f"The inverse model {model.name!r} is missing from storage.") from None
    network.to(pick_device(attempt.settings["device"]))
    bare = bare_videos(attempt.settings)
    waiting = dict(bare.exclude(inferred__model=model).order_by("pk").values_list("pk", "steps"))
    before, total = bare.filter(inferred__model=model).count(), sum(waiting.values())

    labelled, skipped = [], []
    for watched in watch(
        waiting, room_for_cues, lambda n: attempt.progress(n / total, "Labelling")
    ):
        episode = watched.episode
        if watched.problem:
            skipped.append({"id": episode.pk, "reason": watched.problem})
            continue
        actions = network.infer(watched.cues).tobytes()
        with attempt.writing():
            if Episode.objects.select_for_update().filter(pk=episode.pk).exists():
                inferred = InferredActions(episode=episode, model=model, actions=actions)
                InferredActions.objects.bulk_create([inferred], ignore_conflicts=True)
                labelled.append(episode)
    if skipped and not labelled and not before:
        raise UserError(f"No video could be read. {skipped_line(skipped)}")

    steps = sum(episode.steps for episode in labelled)
    lines = [
        f"{model} labelled {len(labelled):,} video{pluralize(len(labelled))}, {steps:,} steps.",
        f"It had already labelled {before:,}." if before else "",
        skipped_line(skipped),
    ]
    return {
        "inverse_model": model.name,
        "labelled": len(labelled),
        "already_labelled": before,
        "steps": steps,
        "skipped": skipped,
        "summary": "\n".join(filter(None, lines)),
        "links": [
            {"label": "Clone from them", "url": _cloning_page(bare.filter(inferred__model=model))}
        ],
    }


def _cloning_page(episodes: QuerySet[Episode]) -> str:
    fields = {"from_policy": "policy__name", "task": "task__name", "world": "world"}
    query = {
        name: sorted(episodes.values_list(at, flat=True).distinct()) for name, at in fields.items()
    }
    return reverse("training:pretrain", query=query)
