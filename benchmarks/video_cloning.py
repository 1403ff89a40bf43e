"""Whether cloning from videos that the inverse model labelled beats cloning from its lessons alone.

Both agents get FindCave's part of the labelled set, and equally many updates. One also gets videos
with inferred actions. They are labelled from shrunken replays and not MP4s, which would cost ten
times as much. The agent learns from the frames that it will play on, as it does in the real game.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from scipy.stats import binomtest

import worlds
from agent.hierarchy import Agent
from agent.manifest import PRESETS, Manifest
from agent.playing import play
from benchmarks.inverse_model import FIRST_UNSEEN_SEED, LABELLED, train
from benchmarks.measuring import report, scratch_arena
from raters.statistics.binomial import binomial_interval
from training.algorithms.cloning import Cloner, CloningSettings
from training.algorithms.demonstrations import Demonstration, Sightings, replayed
from training.algorithms.discovery import find_repertoire
from training.algorithms.inverse.cues import (
    DRAWN_SIZE,
    WATCHED_SIZE,
    measure_cues,
    room_for_cues,
    shrink,
)
from training.algorithms.inverse.marks import mark
from training.algorithms.inverse.network import InverseNetwork
from training.algorithms.shelf import Shelf
from worlds.seeds import TRAINING_SEEDS
from worlds.tasks import AGENT_SIZE, TASKS

TASK = TASKS["FindCave"]
VIDEO_SEEDS = TRAINING_SEEDS[1_000:]  # past those of the labelled set
HELD_OUT_SEEDS = range(FIRST_UNSEEN_SEED + 100, FIRST_UNSEEN_SEED + 120)
FIRST_JUDGED_SEED = FIRST_UNSEEN_SEED + 1_000


def label(network: InverseNetwork, videos: int, folder: Path) -> None:
    """Leave each video's small frames and inferred actions in the folder."""
    recorded, inferred = [], []
    for shown in play(TASK.name, VIDEO_SEEDS[:videos], "teacher"):
        replay = partial(worlds.replay, TASK.name, shown.seed, shown.actions)
        watched = [shrink(frame, WATCHED_SIZE) for frame in replay(DRAWN_SIZE)]
        small = [frame.copy() for frame in replay(AGENT_SIZE)]
        recorded.append(shown.actions)
        inferred.append(network.infer(measure_cues(watched, "voxel", room_for_cues(len(watched)))))
        np.savez(folder / f"{shown.seed}.npz", frames=small, actions=inferred[-1])
    marks = mark(np.concatenate(recorded), np.concatenate(inferred))
    report(f"F1 of the labels on {marks['steps']:,} steps of {videos} videos", marks["f1"])


def clone_both(folder: Path, updates: int) -> dict[str, dict[str, float]]:
    """Leave NAME.safetensors in the folder, and give each one's losses on held-out true actions."""
    labelled = list(play(TASK.name, TRAINING_SEEDS[: LABELLED[TASK.name]], "teacher"))
    held_out = list(play(TASK.name, HELD_OUT_SEEDS, "teacher"))
    videos = {path: np.load(path)["actions"] for path in sorted(folder.glob("*.npz"))}
    # People name no options. Both get the same discovered ones, so that their losses compare.
    everything = [*(shown.actions for shown in labelled), *videos.values()]
    repertoire = find_repertoire([(actions, None) for actions in everything], seed=0)

    def demonstrations(with_videos: bool) -> Iterator[Demonstration]:
        sources = [
            (shown.actions, partial(replayed, TASK, shown.seed, shown.actions, ()), kept_out)
            for plays, kept_out in ((labelled, False), (held_out, True))
            for shown in plays
        ]
        sources += [(actions, partial(_seen, path), False) for path, actions in videos.items()]
        for actions, sightings, kept_out in sources[: None if with_videos else -len(videos)]:
            spans = repertoire.spans((actions, None))
            yield Demonstration(TASK.name, TASK.max_steps, actions, spans, sightings, kept_out)

    manifest, losses = Manifest("voxel", (TASK.name,), repertoire.names, PRESETS["cpu"]), {}
    for name, with_videos in (("labelled", False), ("videos", True)):
        (folder / name).mkdir()
        shelf = Shelf(folder / name, manifest)
        shelf.add(demonstrations(with_videos))
        torch.manual_seed(0)
        agent = Agent(manifest)
        for shown_so_far in (agent.motor.allowed, agent.planner.offered, agent.planner.follows):
            shown_so_far.fill_(False)
        cloner = Cloner(agent, CloningSettings())
        list(cloner.learn(shelf, range(updates), updates, np.random.default_rng(0)))
        agent.save(folder / f"{name}.safetensors")
        losses[name] = cloner.held_out_losses(shelf)
    return losses


def _seen(path: Path, steps: np.ndarray) -> Sightings:
    return Sightings(dict(zip(steps.tolist(), np.load(path)["frames"][steps], strict=True)))


def compare_losses(losses: dict[str, dict[str, float]]) -> bool:
    met = []
    for level in ("motor", "skills"):
        alone = losses["labelled"][level]
        report(f"Held-out {level} loss in nats, labelled set alone", alone)
        met.append(report("  with the videos", losses["videos"][level], at_most=round(alone, 3)))
    return all(met)


def compare_play(folder: Path, seeds: Sequence[int]) -> bool:
    won = {}
    for name in ("labelled", "videos"):
        plays = play(TASK.name, seeds, folder / f"{name}.safetensors")
        won[name] = {each.seed for each in plays if each.verdict and each.verdict.success}
        low, high = binomial_interval(len(won[name]), len(seeds))
        what = f"Stops inside a cave, {name} (95% interval {low:.0%} to {high:.0%})"
        report(what, len(won[name]) / len(seeds))
    gained, lost = len(won["videos"] - won["labelled"]), len(won["labelled"] - won["videos"])
    chance = binomtest(gained, max(gained + lost, 1), alternative="greater").pvalue
    return report(f"Chance of {gained} seeds gained to {lost} lost by luck", chance, at_most=0.025)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="An inverse model's file. Else one is trained.")
    parser.add_argument("--videos", type=int, default=140)
    parser.add_argument("--updates", type=int, default=600)
    parser.add_argument("--seeds", type=int, default=100, help="How many to judge each agent on.")
    options = parser.parse_args()
    with scratch_arena() as home:
        label(InverseNetwork.load(options.model or train()), options.videos, home)
        better = compare_losses(clone_both(home, options.updates))
        judged = range(FIRST_JUDGED_SEED, FIRST_JUDGED_SEED + options.seeds)
        sys.exit(not (compare_play(home, judged) and better))
