"""The voxel world's steps a second at 64x64 against Crafter's, on one core, resets included.

Both go through their public environment and render every frame. Crafter plays at random. The voxel
world replays its teacher on each task, and plays FindCave at random with ESC masked. The two take
turns, so that a change in the machine's speed reaches both.
"""

import argparse
import subprocess
import sys
import time
from typing import Any

import numpy as np

import worlds
from agent.playing import play
from benchmarks.measuring import report
from benchmarks.peers import peer_python
from worlds.actions import KEYS, held_keys
from worlds.tasks import AGENT_SIZE, TASKS

BAR = 5.0
CRAFTER_STEPS = 1_500  # in each of its turns
Episodes = dict[int, list[dict[str, Any]]]  # MineRL's actions, by seed

_CRAFTER = """
import sys, time, crafter, numpy
env, rng = crafter.Env(seed=0), numpy.random.default_rng(0)
env.reset()
for line in sys.stdin:
    start = time.process_time()
    for _ in range(int(line)):
        if env.step(rng.integers(env.action_space.n))[2]:
            env.reset()
    print(time.process_time() - start, flush=True)
"""


def teacher_episodes(task: str, seeds: range) -> Episodes:
    return {
        each.seed: [
            {"camera": (pitch, yaw), **dict(zip(KEYS, keys, strict=True))}
            for (_, pitch, yaw), keys in zip(
                each.actions.tolist(), held_keys(each.actions).astype(int).tolist(), strict=True
            )
        ]
        for each in play(task, seeds, "teacher")
    }


def random_episodes(seeds: range) -> Episodes:
    space = worlds.make("FindCave").action_space
    space.seed(0)
    steps = TASKS["FindCave"].max_steps
    return {seed: [space.sample() | {"ESC": 0} for _ in range(steps)] for seed in seeds}


def steps_a_second(task: str, episodes: Episodes) -> float:
    env, steps, start = worlds.make(task, AGENT_SIZE), 0, time.process_time()
    for seed, actions in episodes.items():
        env.reset(seed=seed)
        for action in actions:
            steps += 1
            if any(env.step(action)[2:4]):
                break
    return steps / (time.process_time() - start)


def main(first_seed: int) -> bool:
    trials = {
        "FindCave, at random": ("FindCave", random_episodes(range(first_seed, first_seed + 2)))
    }
    for task, spec in TASKS.items():
        seeds = range(first_seed, first_seed + (2 if spec.rewarded else 8))
        trials[task] = (task, teacher_episodes(task, seeds))
    steps_a_second(
        "ObtainIronIngot", teacher_episodes("ObtainIronIngot", range(1))
    )  # loads kernels

    # Without numba, which its noise library uses if it can, Crafter is four times slower.
    command = [str(peer_python("crafter", "crafter==1.8.3", "numba")), "-c", _CRAFTER]
    ours, theirs = {}, []
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:
        assert peer.stdin is not None and peer.stdout is not None
        for name, (task, episodes) in trials.items():
            print(CRAFTER_STEPS, file=peer.stdin, flush=True)
            theirs.append(float(peer.stdout.readline()))
            ours[name] = steps_a_second(task, episodes)
    crafter = CRAFTER_STEPS / float(np.mean(theirs))
    report("Crafter, steps a CPU second", crafter)
    ratios = {
        f"{name}: {speed:,.0f}, times Crafter": speed / crafter for name, speed in ours.items()
    }
    return all([report(what, ratio, at_least=BAR) for what, ratio in ratios.items()])  # noqa: C419


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=7_001)
    sys.exit(not main(parser.parse_args().first_seed))
