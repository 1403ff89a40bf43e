"""The run that clones a new agent from the teacher."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch

import worlds
from agent.hierarchy import Agent
from agent.manifest import PRESETS, Manifest
from agent.playing import play
from jobs.attempts import Attempt
from training.algorithms.cloning import CloningSettings, clone
from training.algorithms.lessons import Demonstration, gather_lessons
from training.products import new_policy
from trajectories.files import scratch_file
from worlds.seeds import TRAINING_SEEDS
from worlds.tasks import AGENT_SIZE, TASKS
from worlds.teachers.players import teacher_options

_GATHERING = 0.4  # of the progress


def pretrain(attempt: Attempt) -> dict[str, Any]:
    settings, seed = attempt.settings, attempt.run.seed
    flags = [f"--{name} {settings[name]}" for name in ("task", "episodes", "epochs", "preset")]
    command = f"pretrain {' '.join(flags)} --seed {seed}"
    options = teacher_options(TASKS[settings["task"]])
    manifest = Manifest("voxel", (settings["task"],), options, PRESETS[settings["preset"]], command)
    torch.manual_seed(seed)
    agent = Agent(manifest)

    def report(done: float, losses: dict[str, float]) -> None:
        attempt.progress(_GATHERING + done * (1 - _GATHERING), "Cloning")
        attempt.log(round(100 * done), **{f"held-out {k} loss": v for k, v in losses.items()})

    device = "cuda" if torch.cuda.is_available() else "cpu"
    with scratch_file("frames") as frames:
        lessons = gather_lessons(_demonstrations(attempt), manifest, frames, seed)
        cloning = CloningSettings(epochs=settings["epochs"], device=device)
        losses = clone(agent, lessons, cloning, seed, report)

    description = (
        f"Cloned from {settings['episodes']:,} of the teacher's {settings['task']} episodes."
    )
    with new_policy(attempt, agent, description) as result:
        return attempt.finish(result | {"held_out_losses": losses})


def _demonstrations(attempt: Attempt) -> Iterator[Demonstration]:
    task, count = TASKS[attempt.settings["task"]], attempt.settings["episodes"]
    for done, shown in enumerate(play(task.name, TRAINING_SEEDS[:count], "teacher")):
        attempt.progress(_GATHERING * done / count, "Recording the teacher")
        frames_at = partial(worlds.replay, task.name, shown.seed, shown.actions, AGENT_SIZE)
        yield Demonstration(task, shown.actions, shown.options, frames_at)
