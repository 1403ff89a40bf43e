"""Importing episodes, and the pages that show them when there are 100,000.

Footage is ffmpeg's moving test pattern and the actions are made up, so no data is needed.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.measuring import cpu_seconds, report, scratch_arena

FILE_STEPS = 6000  # a recorder's five minutes
VIDEO_STEPS = 1200
PAGE_MILLISECONDS = 200


def cpu_time(work: Callable[[], object]) -> float:
    before = cpu_seconds()
    work()
    return cpu_seconds() - before


def ffmpeg(*arguments: object) -> None:
    from trajectories.video import ffmpeg_path

    subprocess.run([ffmpeg_path(), "-y", "-v", "error", *map(str, arguments)], check=True)


def importing_video(source: Path) -> bool:
    from trajectories.imports.importing import import_episodes
    from trajectories.imports.request import ImportRequest

    ours = cpu_time(lambda: import_episodes(ImportRequest([str(source)], "FindCave", "video")))
    x264 = ("-threads", 1, "-preset", "veryfast", source.with_name("plain.mp4"))
    plain = cpu_time(lambda: ffmpeg("-threads", 1, "-i", source, *x264))
    report("Video import, steps a CPU second", VIDEO_STEPS / ours)
    return report("  its CPU time over ffmpeg's own transcode at veryfast", ours / plain, at_most=2)


def registering(source: Path, files: int) -> None:
    from trajectories.imports.importing import import_episodes
    from trajectories.imports.request import ImportRequest

    (folder := source.with_name("demonstrations")).mkdir()
    video, actions = source.with_name("long.mp4"), source.with_name("long.jsonl")
    ffmpeg("-stream_loop", FILE_STEPS // VIDEO_STEPS - 1, "-i", source, "-c", "copy", video)
    draw = random.Random(0)
    with actions.open("w") as file:
        for tick in range(FILE_STEPS):
            mouse = {name: draw.randint(-50, 50) for name in ("x", "y", "dx", "dy", "dwheel")}
            keys = draw.sample(["key.keyboard.w", "key.keyboard.a", "key.keyboard.space"], 2)
            line = {
                "mouse": {**mouse, "scaledX": 0.0, "scaledY": 0.0, "buttons": [], "newButtons": []},
                "keyboard": {"keys": keys, "newKeys": [], "chars": ""},
            }
            print(json.dumps({**line, "hotbar": 0, "tick": tick, "isGuiOpen": False}), file=file)
    for number in range(files):
        for original in (video, actions):
            os.link(original, folder / f"player-{number}-20220726-120000{original.suffix}")
    work = partial(import_episodes, ImportRequest([str(folder)], "BuildVillageHouse", "human"))
    report("Registering five-minute recordings, files a CPU second", files / cpu_time(work))
    report("Passing over them on resuming, files a CPU second", files / cpu_time(work))


def fill(count: int) -> None:
    import numpy as np

    from trajectories.models import Episode, Policy, Task, Trace
    from worlds.actions import ACTION_DTYPE

    draw, task = np.random.default_rng(0), Task.objects.get(name="FindCave")
    policies = Policy.objects.bulk_create(Policy(name=f"p{n}", world="voxel") for n in range(50))
    actions = np.zeros(1200, ACTION_DTYPE)
    actions["keys"], actions["yaw"] = draw.integers(128, size=1200), draw.normal(size=1200)
    for first in range(0, count, 1000):
        episodes = Episode.objects.bulk_create(
            Episode(
                task=task,
                policy=policies[n % len(policies)],
                world="voxel",
                seed=n // len(policies),
                steps=int(draw.integers(100, 1200)),
                ending="finished",
                success=bool(draw.integers(2)),
                score=draw.random(),
                video=f"videos/00/{n:032}.mp4",
            )
            for n in range(first, first + 1000)
        )
        Trace.objects.bulk_create(
            Trace(episode=each, actions=actions[: each.steps].tobytes()) for each in episodes
        )


def pages(count: int) -> bool:
    from django.contrib.auth.models import User
    from django.test import Client

    from trajectories.imports.description import describe_episodes
    from trajectories.models import Episode

    fill(count)
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.create_user("operator", is_staff=True))
    newest, met = Episode.objects.latest("pk").pk, []
    for address in (
        "/episodes/",
        f"/episodes/?page={count // 24}",
        "/episodes/?task=FindCave&policy=p7&success=true",
        "/episodes/?task=FindCave&order=best",
        f"/episodes/?order=longest&page={count // 48}",
        f"/episodes/{newest}/",
        "/episodes/describe/?task=FindCave&world=voxel",
        "/api/episodes/?seed=7",
        f"/api/episodes/{newest}/timeline/",
    ):
        times = []
        for _ in range(5):
            started = time.process_time()
            assert client.get(address).status_code == 200
            times.append(1000 * (time.process_time() - started))
        met.append(report(f"{address}, CPU ms", median(times), at_most=PAGE_MILLISECONDS))
    seconds = cpu_time(partial(describe_episodes, "FindCave", world="voxel"))
    report(f"describe_episodes on all {count:,}, CPU seconds", seconds)
    return all(met)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=100_000)
    parser.add_argument("--recordings", type=int, default=40)
    options = parser.parse_args()
    with scratch_arena() as home:
        source, pattern = home / "source.mp4", "testsrc2=size=640x360:rate=20"
        ffmpeg(
            "-f", "lavfi", "-i", pattern, "-frames:v", VIDEO_STEPS, "-preset", "veryfast", source
        )
        quick = importing_video(source)
        registering(source, options.recordings)
        return pages(options.episodes) and quick


if __name__ == "__main__":
    sys.exit(not main())
