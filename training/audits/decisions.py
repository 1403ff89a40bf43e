"""The run that audits one of a planner's decisions in a stored episode."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from django.urls import reverse
from PIL import Image

from agent.explaining import explain_agent, explain_team
from agent.hierarchy import Agent
from agent.outside.team import Team, is_team
from agent.threads import one_thread
from agent.trails import shrunk
from jobs.attempts import Attempt
from training.exhibits import Exhibits
from trajectories.checkpoints import checkpoint_path
from trajectories.footage import episode_frames, replayable
from trajectories.models import Episode
from worlds.actions import Action
from worlds.playthrough import OptionSpan
from worlds.tasks import AGENT_SIZE, TASKS, VIDEO_SIZE
from worlds.voxel.scenarios import starting_world

FULL_COLOUR = 0.5  # log-odds at least, so that a view that hardly mattered is hardly coloured
_FOR, _AGAINST = np.array((255, 170, 0)), np.array((0, 140, 255))


def audit_decision(attempt: Attempt) -> dict[str, Any]:
    episode, step = Episode.objects.get(pk=attempt.settings["episode"]), attempt.settings["step"]
    spans = [OptionSpan(**span) for span in episode.trace.options if span["start"] <= step]
    span, moment = spans[-1], np.array([step])
    frame = next(episode_frames(episode, VIDEO_SIZE, moment)).copy()
    path, task = checkpoint_path(episode.policy), TASKS[episode.task.name]

    def frames_at(steps: np.ndarray) -> Iterator[np.ndarray]:
        """Made as they were in play."""
        native = replayable(episode) is not None
        frames = episode_frames(episode, AGENT_SIZE if native else VIDEO_SIZE, steps)
        for done, each in enumerate(islice(frames, len(steps))):
            attempt.progress(done / len(steps))
            yield each if native else shrunk(each)

    if is_team(path):
        seen = shrunk(frame)
        explained = explain_team(Team.load(path), task, spans, seen)
    else:
        seen, actions = next(frames_at(moment)), episode.actions
        assert actions is not None
        inventory = _inventory(episode, step) if task.rewarded else None
        agent = Agent.load(path, task.name)
        with one_thread():
            explained = explain_agent(agent, task, spans, actions, frames_at, inventory)
    strongest = float(np.abs(explained.saliency).max())
    recorded = span.probabilities
    with Exhibits() as exhibits:
        result = {
            "episode": episode.pk,
            "step": step,
            "option": span.option,
            "probabilities": recorded,
            # How far the chances that were worked out again lie from those of the play itself.
            "drift": max(abs(explained.chances[name] - recorded[name]) for name in recorded),
            "attention": explained.attention,
            "saliency": {
                "strongest": strongest,
                "rows": [{"cells": row} for row in explained.saliency.round(4).tolist()],
            },
            "pictures": {
                "saliency": exhibits.add_picture(_overlay(frame, explained.saliency)),
                "seen": exhibits.add_picture(seen, "png"),
            },
            "exhibits": exhibits.listed,
            "summary": f"At step {step:,} of episode {episode.pk}, {episode.policy} chose "
            f"{span.option}, at a chance of {recorded.get(span.option, 0):.0%}. Hiding one part "
            f"of the view changes the log-odds of that by at most {strongest:.2f}.",
            "links": [
                {
                    "label": "Open the audit",
                    "url": reverse("audits:decision", args=[attempt.job.pk]),
                }
            ],
        }
        with attempt.writing():
            return attempt.finish(result)


def _inventory(episode: Episode, step: int) -> dict[str, int] | None:
    """Only a replay can tell."""
    if not (played := replayable(episode)):
        return None
    world = starting_world(*played[:2])
    for action in played[2][:step].tolist():
        world.step(Action(*action))
    return world.inventory.counts()


def _overlay(frame: np.ndarray, saliency: np.ndarray) -> np.ndarray:
    """The frame in grey, so that the only colours are the map's."""
    scaled = (saliency / max(np.abs(saliency).max(), FULL_COLOUR)).astype(np.float32)
    heat = np.array(Image.fromarray(scaled).resize(VIDEO_SIZE, Image.Resampling.BICUBIC))[..., None]
    grey = 255 * (frame.mean(axis=2, keepdims=True) / 255) ** 0.7  # or a cave would be black
    cover = 0.8 * np.abs(heat).clip(max=1)
    mixed: np.ndarray = (1 - cover) * grey + cover * np.where(heat > 0, _FOR, _AGAINST)
    return mixed.astype(np.uint8)
