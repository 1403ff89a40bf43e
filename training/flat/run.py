"""The run that tunes a flat clone on a task's own reward, and first clones it if need be."""

from dataclasses import replace
from typing import Any

from jobs.attempts import Attempt
from jobs.models import Run, State
from jobs.queueing import start_run
from training.algorithms.rewarded.flat import FlatLearner
from training.flat.orders import ALGORITHMS, twin_settings
from training.rewarded.orders import manifest_of, task_of
from training.rewarded.running import drive, parent_agent
from trajectories.catalogue import find_policy


def train_flat(attempt: Attempt) -> dict[str, Any]:
    asked = attempt.settings = attempt.settings | {"policy": _flat_clone(attempt)}
    schedule, motor = ALGORITHMS[asked["algorithm"]]
    motor = replace(motor, kl_weight=asked["kl_weight"], rate=asked["learning_rate"])
    agent, task = parent_agent(attempt), task_of(asked)
    learner = FlatLearner(agent, task, asked["steps"], attempt.run.seed, schedule, motor)
    return drive(attempt, learner, asked["algorithm"].upper())


def _flat_clone(attempt: Attempt) -> str:
    """The policy that was given, or its twin, which is cloned only once."""
    given = find_policy(attempt.settings["policy"])
    if manifest_of(given, attempt.settings["task"]).levels == 1:
        return given.name
    settings = twin_settings(given, attempt.settings["task"])
    assert given.run

    def watch(share: float, note: str) -> None:
        attempt.progress(0.0, f"Cloning a flat twin of {given}: {share:.0%}")

    cloned = Run.objects.filter(kind="pretrain", state=State.DONE, seed=given.run.seed)
    twin = cloned.filter(settings=settings).first() or start_run(
        "pretrain", settings, seed=given.run.seed, queue=False, resume=True, watcher=watch
    )
    return str(twin.result["policy"])
