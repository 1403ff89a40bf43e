"""How well options found in the teachers' unlabelled play agree with the teachers' own."""

import argparse
import sys
from collections.abc import Sequence

import numpy as np

from agent.playing import play
from benchmarks.measuring import cpu_seconds, report
from training.algorithms.change_points import Recording
from training.algorithms.discovery import discover_options, find_repertoire
from training.algorithms.option_trial import try_repertoire
from worlds.events import replayed_events
from worlds.playthrough import OptionSpan
from worlds.seeds import TRAINING_SEEDS, parse_seeds
from worlds.tasks import TASKS

DEFAULT_TASKS = [*(name for name, task in TASKS.items() if not task.rewarded), "ObtainIronIngot"]
LONG = 14_400  # steps: BASALT's longest limit


def record(task: str, seeds: Sequence[int]) -> list[tuple[Recording, list[OptionSpan]]]:
    return [
        ((each.actions, replayed_events(task, each.seed, each.actions)), each.options)
        for each in play(task, seeds, "teacher")
    ]


def measure_agreement(task: str, fitted: list[Recording], seeds: list[int]) -> bool:
    repertoire = find_repertoire(fitted, seed=0)
    print(f"{task}: {', '.join(repertoire.names)}")
    ours, fixed = map(vars, try_repertoire(repertoire, fitted, record(task, seeds), seed=0))
    met = []
    for name in ours:
        report(f"  {name}, cuts of a fixed length", fixed[name])
        met.append(report(f"  {name}", ours[name], at_least=round(fixed[name], 3)))
    return all(met)


def measure_scale(samples: list[Recording], recordings: int) -> None:
    """Episodes are strung together to the length of people's longest."""
    actions, events = (np.concatenate(column) for column in zip(*samples, strict=True))
    starts = np.random.default_rng(0).integers(max(len(actions) - LONG, 1), size=recordings)
    long = [(actions[start : start + LONG], events[start : start + LONG]) for start in starts]
    began = cpu_seconds()
    discover_options(long, seed=0)
    report(f"CPU seconds for {recordings:,} recordings of 12 minutes", cpu_seconds() - began)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", nargs="+", choices=TASKS, default=DEFAULT_TASKS)
    parser.add_argument("--episodes", type=int, default=50, help="To find the options in.")
    parser.add_argument("--seeds", type=parse_seeds, default="900001-900040", help="Held out.")
    parser.add_argument("--recordings", type=int, default=2_000, help="For the timing.")
    options = parser.parse_args()
    met, everything = [], []
    for name in options.task:
        played = [recording for recording, _ in record(name, TRAINING_SEEDS[: options.episodes])]
        met.append(measure_agreement(name, played, options.seeds))
        everything += played
    measure_scale(everything, options.recordings)
    sys.exit(not all(met))
