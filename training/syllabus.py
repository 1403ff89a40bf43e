"""The stored episodes that a cloning run learns from, as demonstrations."""

import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from jobs.attempts import Watcher
from training.algorithms.demonstrations import Demonstration, Sightings, replayed
from training.algorithms.discovery import discover_options
from training.cloning_orders import RECORDERS, clonable_episodes
from training.labelling import actions_to_clone
from trajectories.footage import episode_events, episode_frames, replayable
from trajectories.models import Episode, Policy
from trajectories.rollouts import play_batch
from worlds.playthrough import OptionSpan
from worlds.seeds import TRAINING_SEEDS
from worlds.tasks import TASKS
from worlds.teachers.players import COACHES

_HELD_OUT_EVERY = 5  # seeds or recordings
_NAMES_OPTIONS = (Policy.Kind.SCRIPTED, Policy.Kind.LEARNED)


class Syllabus:
    def __init__(self, settings: dict[str, Any], seed: int, watcher: Watcher) -> None:
        """A scripted player's episodes are recorded here, if too few are stored."""
        self._ids: list[int] = []
        courses = [(task, policy) for task in settings["tasks"] for policy in settings["policies"]]
        for done, (task, policy) in enumerate(courses):
            stored = clonable_episodes(task, policy, settings["world"])
            if policy in RECORDERS:
                stored = stored.filter(seed__range=_ends(settings["episodes"]))
                have = set(stored.values_list("seed", flat=True))
                if seeds := [s for s in TRAINING_SEEDS[: settings["episodes"]] if s not in have]:
                    part = partial(_part_of, watcher, done, len(courses))
                    play_batch(task, [policy], seeds, watcher=part)
            self._ids += stored.values_list("pk", flat=True)[: settings["episodes"]]
        self._spans = self._find_options(seed)
        coaches = [COACHES[task] for task, policy in courses if policy == "coach"]
        self._advisable = [option for coach in coaches for option in coach.OPTIONS]

    def __len__(self) -> int:
        return len(self._ids)

    @property
    def options(self) -> list[str]:
        """Those that are shown, and any that a coach has kept for practice."""
        shown = (span.option for spans in self._spans for span in spans)
        return list(dict.fromkeys([*shown, *self._advisable]))

    def demonstrations(self, items: Sequence[str], watcher: Watcher) -> Iterator[Demonstration]:
        for done, (episode, spans) in enumerate(zip(self._episodes(), self._spans, strict=True)):
            watcher(done / len(self), "Reading episodes")
            task, actions = TASKS[episode.task.name], _actions(episode)
            if played := replayable(episode):
                sightings = partial(replayed, task, played[1], actions, items)
            else:
                sightings = partial(_decoded, episode)
            yield Demonstration(
                task.name, task.max_steps, actions, spans, sightings, _held_out(episode)
            )

    def _episodes(self) -> Iterator[Episode]:
        whole = Episode.objects.select_related("task", "trace", "policy")
        return (whole.get(pk=pk) for pk in self._ids)

    def _find_options(self, seed: int) -> list[list[OptionSpan]]:
        """Each episode's own, or else those that are discovered in all that name none."""
        spans: list[list[OptionSpan]] = []
        unnamed = {}
        for place, episode in enumerate(self._episodes()):
            own = episode.policy.kind in _NAMES_OPTIONS and hasattr(episode, "trace")
            named = episode.trace.options if own else []
            spans.append([OptionSpan(span["start"], span["option"]) for span in named])
            if not named:
                unnamed[place] = (_actions(episode), episode_events(episode))
        if unnamed:
            _, found = discover_options(list(unnamed.values()), seed)
            for place, each in zip(unnamed, found, strict=True):
                spans[place] = each
        return spans


def _ends(episodes: int) -> tuple[int, int]:
    return TRAINING_SEEDS[0], TRAINING_SEEDS[episodes - 1]


def _part_of(watcher: Watcher, part: int, parts: int, share: float, note: str) -> None:
    watcher((part + share) / parts, note)


def _actions(episode: Episode) -> np.ndarray:
    actions = actions_to_clone(episode)
    assert actions is not None
    return actions[: episode.steps]


def _held_out(episode: Episode) -> bool:
    sitting = zlib.crc32(episode.recording.encode()) if episode.recording else episode.pk
    return (sitting if episode.seed is None else episode.seed) % _HELD_OUT_EVERY == 4


def _decoded(episode: Episode, steps: np.ndarray) -> Sightings:
    frames = (frame.copy() for frame in episode_frames(episode, only=steps))
    events = episode_events(episode)
    return Sightings(
        dict(zip(steps.tolist(), frames, strict=True)),
        events=[] if events is None else events.tolist(),
    )
