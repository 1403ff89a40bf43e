"""Whether rollouts scale: two workers against one, and memory over the longest BASALT episode.

Each worker is a process that takes rollout jobs from the database, held to a core of its own with
its ffmpeg. Left free, one worker and its ffmpeg would already use more than one core. Start-up is
not counted: the time runs from the first job's start to the last one's end.
"""

import argparse
import json
import os
import subprocess
import sys

import psutil

from benchmarks.measuring import report, scratch_arena
from worlds.actions import Action, Key
from worlds.tasks import TASKS, VIDEO_SIZE

SCALING_BAR = 1.8
GROWTH_BAR = 1.1


def steps_a_second(cores: list[int], seeds: int) -> float:
    from django.db.models import Max, Min, Sum

    from jobs.crew import ONE_THREAD
    from trajectories.rollouts import launch_batch

    batch = launch_batch("MakeWaterfall", ["teacher"], range(1, seeds + 1))
    command = [sys.executable, "-m", "django", "join_crew", json.dumps({"batches": batch.pk})]
    workers = [
        subprocess.Popen(
            ["taskset", "--cpu-list", str(core), *command], env=os.environ | ONE_THREAD
        )
        for core in cores
    ]
    assert not any(worker.wait() for worker in workers) and batch.episodes.count() == seeds
    span = batch.jobs.aggregate(start=Min("started_at"), end=Max("finished_at"))
    steps = batch.episodes.aggregate(steps=Sum("steps"))["steps"]
    return float(steps / (span["end"] - span["start"]).total_seconds())


def megabytes_along_an_episode() -> list[float]:
    """Of this process and its ffmpeg, after each tenth of a house episode that never stops."""
    from trajectories.files import scratch_file
    from trajectories.video import encoding
    from worlds.teachers.players import script_for
    from worlds.voxel.camera import Camera
    from worlds.voxel.game import Game

    game, camera, process = (
        Game(TASKS["BuildVillageHouse"], 1),
        Camera(VIDEO_SIZE),
        psutil.Process(),
    )
    script, sizes = script_for("random", game), []
    with scratch_file("long.mp4") as path, encoding(path) as write:
        while not game.ending:
            write(game.observe(camera)["pov"])
            keys, pitch, yaw = script.act()
            game.step(Action(keys & ~Key.ESC, pitch, yaw))
            if game.steps % (game.task.max_steps // 10) == 0:
                family = [process, *process.children()]
                sizes.append(sum(each.memory_info().rss for each in family) / 1e6)
    assert game.steps == game.task.max_steps
    return sizes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="how many")
    seeds, cores = parser.parse_args().seeds, sorted(os.sched_getaffinity(0))
    with scratch_arena():
        one, two = steps_a_second(cores[:1], seeds), steps_a_second(cores[:2], seeds)
        report("One worker, filmed steps a second", one)
        scales = report("Two workers, times that", two / one, at_least=SCALING_BAR)
        first, *later = megabytes_along_an_episode()
        report("Megabytes after 1,440 filmed steps", first)
        flat = report("The most up to 14,400, times that", max(later) / first, at_most=GROWTH_BAR)
    sys.exit(not (scales and flat))
