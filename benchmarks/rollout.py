"""A whole rollout's CPU time, children included, against only encoding its frames.

The rollout is the job that a worker runs: making the world, playing, drawing 640x360, encoding,
and storing the video and rows. The baseline is ffmpeg alone, reading the same frames from a pipe
and encoding them with x264's `veryfast` on one thread. Start-up is in neither.
"""

import argparse
import resource
import subprocess
import sys
from typing import TYPE_CHECKING

from benchmarks.measuring import cpu_seconds, report, scratch_arena
from worlds.tasks import STEPS_PER_SECOND, TASKS, VIDEO_SIZE

if TYPE_CHECKING:
    from trajectories.models import Episode

BAR = 1.4
WARM_UP_SEED = 2


def only_encoding(episode: "Episode") -> float:
    """ffmpeg's own CPU seconds. Drawing the frames again, in this process, is not counted."""
    from trajectories.files import scratch_file
    from trajectories.footage import episode_frames
    from trajectories.video import ffmpeg_path

    source = f"-f rawvideo -pix_fmt rgb24 -s {VIDEO_SIZE[0]}x{VIDEO_SIZE[1]} -r {STEPS_PER_SECOND}"
    x264 = "-c:v libx264 -preset veryfast -pix_fmt yuv420p -threads 1"
    command = [ffmpeg_path(), *f"-v error -filter_threads 1 {source} -i - {x264}".split()]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with (
        scratch_file("plain.mp4") as path,
        subprocess.Popen([*command, path], stdin=subprocess.PIPE) as ffmpeg,
    ):
        assert ffmpeg.stdin is not None
        ffmpeg.stdin.writelines(frame.data for frame in episode_frames(episode, VIDEO_SIZE))
    assert ffmpeg.returncode == 0
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(task: str, policy: str, seeds: int) -> bool:
    from trajectories.rollouts import launch_batch

    def roll_out(seed: int, task: str = task) -> "Episode":
        # A batch of one is played in this process, with no other to start.
        return launch_batch(task, [policy], [seed], queue=False).episodes.get()

    roll_out(WARM_UP_SEED, "FindCave")  # loads the kernels and the networks' library
    ours = plain = frames = size = 0.0
    for seed in range(1, seeds + 1):
        before = cpu_seconds()
        episode = roll_out(seed)
        ours += cpu_seconds() - before
        plain += only_encoding(episode)
        frames, size = frames + episode.steps, size + episode.video.size
    print(f"{policy} on {task}, voxel world, {frames:,.0f} frames")
    report("  rollout, frames a CPU second", frames / ours)
    report("  only encoding, frames a CPU second", frames / plain)
    report("  video, megabytes a minute", size / 1e6 / (frames / STEPS_PER_SECOND / 60))
    return report("  rollout's CPU time over only encoding's", ours / plain, at_most=BAR)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", nargs="+", default=list(TASKS), choices=TASKS)
    parser.add_argument("--seeds", type=int, default=1, help="how many, on each task")
    options = parser.parse_args()
    trials = [(task, "teacher") for task in options.task]
    trials += [("FindCave", "starter")] * ("FindCave" in options.task)
    with scratch_arena():
        met = [measure(task, policy, options.seeds) for task, policy in trials]
    sys.exit(not all(met))
