"""The run that trains an inverse dynamics model on episodes whose actions were recorded."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from django.urls import reverse

from jobs.attempts import Attempt
from training.algorithms.descent import pick_device
from training.algorithms.inverse.cues import room_for_cues
from training.algorithms.inverse.fitting import InverseSettings, Labelled, fit_inverse, mark_on
from training.algorithms.inverse.network import InverseNetwork
from training.inverse.orders import TRUSTED, Candidate, labelled_play
from training.inverse.watching import watch
from training.models import InverseModel
from trajectories.catalogue import name_for_run
from trajectories.files import scratch_file, stored
from worlds.errors import UserError

HELD_OUT_EVERY = 5  # seeds or recordings
_READING = 0.45  # of the progress
_CHECKED = 10_000  # held-out steps behind each point of a curve


def train_inverse_model(attempt: Attempt) -> dict[str, Any]:
    settings, seed = attempt.settings, attempt.run.seed
    fitting = InverseSettings(settings["updates"], device=pick_device(settings["device"]))
    drawn = list(draw_play(labelled_play(settings), settings["steps"], seed))
    learned, held_out, skipped = _read(attempt, drawn)
    totals = np.cumsum([len(play.actions) for play in held_out])
    checked = held_out[: np.searchsorted(totals, _CHECKED) + 1]

    def report(done: float, network: InverseNetwork | None) -> None:
        attempt.progress(_READING + done * (1 - _READING), "Learning")
        if network:
            marks = mark_on(network, checked)
            curves = {"F1": marks["f1"]}
            curves |= {f"{each['axis']} error": each["error"] for each in marks["mouse"]}
            points = {f"held-out {k}": v for k, v in curves.items() if v is not None}
            attempt.log(round(done * fitting.updates), **points)

    network = fit_inverse(learned, fitting, seed, report)
    marks = mark_on(network, held_out)
    with scratch_file("inverse.safetensors") as path:
        network.save(path)
        with stored(path, "inverse-models") as weights, attempt.writing():
            name = settings["name"] or f"inverse-{attempt.run.pk}"
            model = InverseModel.objects.create(
                name=name_for_run(InverseModel, name, attempt.run.pk),
                world=settings["world"],
                weights=weights,
                run=attempt.run,
                steps=sum(len(play.actions) for play in learned),
                held_out=marks,
            )
            return attempt.finish(_result(model, skipped))


def draw_play(by_task: dict[str, list[Candidate]], steps: int, seed: int) -> Iterator[Candidate]:
    """Whole episodes up to about so many steps, shared evenly by tasks, since each has its keys."""
    rng = np.random.default_rng(seed)
    left = {task: [each[i] for i in rng.permutation(len(each))] for task, each in by_task.items()}
    taken, sittings = dict.fromkeys(left, 0), set[Any]()
    while any(left.values()) and (sum(taken.values()) < steps or len(sittings) < 2):
        task = min((task for task in left if left[task]), key=taken.__getitem__)
        candidate = left[task].pop()
        taken[task] += candidate.steps
        sittings.add(candidate.sitting)
        yield candidate


def _read(
    attempt: Attempt, drawn: list[Candidate]
) -> tuple[list[Labelled], list[Labelled], list[dict[str, Any]]]:
    """The play to learn from, that which is held out, and the episodes that could not be read."""
    total, sitting_of = sum(each.steps for each in drawn), {e.episode: e.sitting for e in drawn}
    free = room_for_cues(total)

    def room(steps: int) -> np.ndarray:
        nonlocal free
        given, free = free[:steps], free[steps:]
        return given

    def report(steps: int) -> None:
        attempt.progress(_READING * steps / total, "Watching the episodes")

    learned: list[Labelled] = []
    held_out: list[Labelled] = []
    skipped, places = [], dict[Any, int]()
    for watched in watch(sitting_of, room, report):
        episode = watched.episode
        if watched.problem:
            skipped.append({"id": episode.pk, "reason": watched.problem})
        elif (actions := episode.actions) is not None:
            place = places.setdefault(sitting_of[episode.pk], len(places))
            side = held_out if place % HELD_OUT_EVERY == 1 else learned
            side.append(Labelled(watched.cues, actions))
    if not held_out:
        raise UserError(f"Too few of the episodes could be read. {skipped_line(skipped)}")
    return learned, held_out, skipped


def skipped_line(skipped: list[dict[str, Any]]) -> str:
    if not skipped:
        return ""
    return "Skipped {count:,}, starting with episode {id}: {reason}".format(
        count=len(skipped), **skipped[0]
    )


def _result(model: InverseModel, skipped: list[dict[str, Any]]) -> dict[str, Any]:
    marks = model.held_out
    lines = [f"Trained {model} on {model.steps:,} steps of play in the {model.world} world."]
    if marks["f1"] is None:
        lines.append("No key is pressed in the held-out play, so its F1 is unknown.")
    else:
        lines.append(
            f"On {marks['steps']:,} held-out steps its F1 is {marks['f1']:.1%} over all key "
            f"presses, and {marks['mean_f1']:.1%} for the mean key."
        )
    if weak := [f"{key['key']} {key['f1']:.0%}" for key in marks["keys"] if key["f1"] < TRUSTED]:
        lines.append(f"Below {TRUSTED:.0%}: {', '.join(weak)}.")
    return {
        "inverse_model": model.name,
        "world": model.world,
        "steps": model.steps,
        "held_out_f1": marks["f1"],
        "f1_by_key": {key["key"]: key["f1"] for key in marks["keys"]},
        "mouse_accuracy": {each["axis"]: each["same_bin"] for each in marks["mouse"]},
        "skipped": skipped,
        "summary": "\n".join(filter(None, [*lines, skipped_line(skipped)])),
        "links": [
            {"label": "Label videos", "url": reverse("videos:label", query={"model": model.name})},
            {"label": "See it key by key", "url": model.get_absolute_url()},
        ],
    }
