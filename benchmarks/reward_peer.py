"""The reward model against imitation's, on the same clips and labels.

A clip is the last five seconds of an episode, since imitation takes only clips of one length. Both
get the same eleven frames of it and nothing else: no actions, no time, and no "equally bad".
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measuring import report, scratch_arena
from benchmarks.peers import peer_python
from benchmarks.reward_plays import FIRST_SEED, Play, Trial, plays, summarised
from rewardmodel.features import STRIDE, Encoder
from rewardmodel.opinions import Opinion

EPISODES, JUDGMENTS, FRAMES = 300, 300, 11
STEPS = STRIDE * (FRAMES - 1) + 1
# Its default network has no stride, and takes over ten times as long an epoch as the first here.
SETTINGS: list[dict[str, Any]] = [
    {"channels": [32, 64, 64], "rate": 1e-3, "batch": 8, "epochs": 30},
    {"channels": [16, 32, 32, 32], "rate": 1e-3, "batch": 8, "epochs": 30},
    {"channels": [16, 32, 32, 32], "rate": 4e-3, "batch": 32, "epochs": 30},
]


def best_of_imitation(trial: Trial, opinions: list[Opinion], folder: Path) -> tuple[float, float]:
    """Accuracy and training seconds at its best epoch and settings, picked on the test itself."""
    np.savez(
        folder / "clips.npz",
        frames=[each.frames for each in trial.played],
        pairs=[[clip.episode for clip in each.clips] for each in opinions],
        labels=np.array([each.label for each in opinions], np.float32),
        held_out=[clip.episode for clip in trial.held_out],
    )
    python = peer_python("imitation", "imitation==1.0.1")
    script, bests = Path(__file__).with_name("imitation_fit.py"), []
    for settings in SETTINGS:
        # Isolated, or the modules beside the script would shadow its own.
        command = [python, "-I", script, folder / "clips.npz", json.dumps(settings), folder]
        ran = subprocess.run([str(word) for word in command], capture_output=True, text=True)
        if ran.returncode:
            sys.exit(ran.stderr)
        epochs = list(map(json.loads, ran.stdout.splitlines()))
        scores = [trial.accuracy_of(np.array(each["worth"])) for each in epochs]
        best = int(np.argmax(scores))
        print(f"  {settings}: {' '.join(f'{score:.0%}' for score in scores)}", flush=True)
        bests.append((scores[best], -epochs[best]["seconds"]))
    accuracy, seconds = max(bests)
    return accuracy, -seconds


def compare(played: list[Play], folder: Path) -> bool:
    clips = [
        replace(each, frames=each.frames[-FRAMES:], scores=each.scores[-STEPS:])
        for each in played
        if len(each.scores) >= STEPS
    ]
    began = time.process_time()
    trial = Trial(clips, summarised(clips, Encoder(), blind=True), seed=0)
    reading = time.process_time() - began
    asked = trial.ask("mistaken", trial.random_pairs(JUDGMENTS))
    opinions = [replace(each, both_bad=False) for each in asked]
    # Also loads what torch's optimisers import, which imitation is not charged for either.
    report(f"Ours: % right with {JUDGMENTS} judgments", 100 * trial.accuracy(opinions))
    began = time.process_time()
    half = trial.accuracy(opinions[: JUDGMENTS // 2])
    ours = reading + time.process_time() - began

    best, theirs = best_of_imitation(trial, opinions, folder)
    report(f"imitation: best % right with {JUDGMENTS}", 100 * best)
    met = report(f"Ours: % right with {JUDGMENTS // 2}", 100 * half, at_least=round(100 * best, 2))
    report("imitation: CPU seconds to its best", theirs)
    report("Ours: CPU seconds, with the features of every clip", ours)
    return met & report("Times as fast", theirs / ours, at_least=20)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", default=["FindCave", "MakeWaterfall"])
    parser.add_argument("--keep", type=Path, help="a folder that keeps the episodes between runs")
    options, met = parser.parse_args(), True
    with scratch_arena() as home:
        for task in options.tasks:
            print(task, flush=True)
            seeds = range(FIRST_SEED, FIRST_SEED + EPISODES)
            met &= compare(plays(task, "teacher", seeds, options.keep or home), home)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return met & report("Ours: peak GB, with every episode's frames in memory", peak, at_most=2)


if __name__ == "__main__":
    sys.exit(not main())
