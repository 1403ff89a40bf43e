"""Rounds whose playing and tuning are made up. Rating, fitting, scoring and duels are real."""

from dataclasses import replace

import pytest

from jobs.kinds import KINDS
from raters.studies import create_study
from tests.fixtures.rewards import seen_episodes
from trajectories.catalogue import find_policy
from trajectories.checkpoints import checkpoint_path, register_checkpoint
from trajectories.models import Batch, Episode, Policy, Trace


class Script:
    """What the next challenger is like: to the judge, and to the eye of the reward model."""

    worth = looks = 8.0
    changes = ("More sprinting",)
    copies_the_champion = False


def play(attempt):
    batch = Batch.objects.get(pk=attempt.settings["batch"])
    policy = Policy.objects.get(pk=attempt.settings["policy"])
    looks = Script.looks if policy.parent else {"teacher": 8.0}.get(policy.name, 3.0)
    # `starter` is rated against itself, so its episodes must differ.
    poor = batch.seeds[::2] if policy.name == "starter" else []
    episodes = seen_episodes(policy.name, poor, 1.0, batch=batch)
    episodes += seen_episodes(policy.name, sorted({*batch.seeds} - {*poor}), looks, batch=batch)
    traces = Trace.objects.filter(episode__in=episodes)
    traces.update(actions=b"same" if Script.copies_the_champion else policy.name.encode())
    if policy.parent:
        Episode.objects.filter(pk__in=traces.values("episode")).update(score=Script.worth)
        for trace in traces:
            scores = trace.episode.scores.copy()
            scores[-1] = Script.worth
            traces.filter(pk=trace.pk).update(scores=scores.tobytes())
    return {}


def tune(attempt):
    parent = find_policy(attempt.settings["policy"])
    name = attempt.settings["name"]
    register_checkpoint(name, checkpoint_path(parent), parent=parent, run=attempt.run)
    return {"policy": name, "changes": list(Script.changes)}


@pytest.fixture
def script(db, monkeypatch, tiny_checkpoint):
    for kind, function in {"play_unfilmed": "play", "tune_planner": "tune"}.items():
        stand_in = replace(KINDS[kind], function=f"tests.training.rounds.conftest.{function}")
        monkeypatch.setitem(KINDS, kind, stand_in)
    register_checkpoint("tiny", tiny_checkpoint)
    create_study("study", "FindCave", ["tiny", "teacher"], world="voxel")

    def write(**lines):
        for name, value in lines.items():
            monkeypatch.setattr(Script, name, value)

    return write
