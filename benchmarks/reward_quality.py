"""Held-out accuracy against the judge: by teacher, by encoder, and with chosen pairs."""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks.measuring import report, scratch_arena
from benchmarks.reward_plays import FIRST_SEED, Play, Trial, plays, summarised
from rewardmodel.choosing import Candidates, choose
from rewardmodel.opinions import Opinion
from rewardmodel.summaries import Span
from worlds.tasks import TASKS

JUDGMENTS = 300
CHOSEN, AT_ONCE = 100, 25
JUDGED_TASKS = [name for name, spec in TASKS.items() if not spec.rewarded]


def chosen_opinions(trial: Trial) -> list[Opinion]:
    rng, opinions = np.random.default_rng(trial.seed), list[Opinion]()
    asked: list[tuple[Span, Span]] = []
    while len(asked) < CHOSEN:
        ensemble = trial.learn(opinions) if opinions else None
        pairs = choose(ensemble, trial.summaries, Candidates(trial.rated), asked, AT_ONCE, rng)
        asked += pairs
        opinions += trial.ask("mistaken", pairs)
    return opinions


def measure(played: list[Play], options: argparse.Namespace) -> dict[str, list[float]]:
    """For each row of the table, the accuracy on each split of the episodes."""
    from raters.simulation import TEACHERS
    from rewardmodel.evidence import ENCODER
    from rewardmodel.scoring import load_encoder

    rows: dict[str, list[float]] = {}
    for kind in dict.fromkeys([*options.encoders, ENCODER]):
        encoder, began = load_encoder(kind, "voxel"), time.process_time()
        summaries = summarised(played, encoder)
        cost = (time.process_time() - began) / sum(len(each.frames) for each in played)
        report(f"  CPU ms a frame, {kind}", 1000 * cost)

        def trials(count: int = options.splits) -> Iterable[Trial]:
            return (Trial(played, summaries, seed) for seed in range(count))  # noqa: B023

        for teacher in TEACHERS if kind == ENCODER and options.teachers else ["mistaken"]:
            rows[f"{teacher}, {kind}"] = [
                each.accuracy(each.ask(teacher, each.random_pairs(JUDGMENTS))) for each in trials()
            ]
        if kind == ENCODER:
            rows["the shorter wins"] = [
                each.accuracy_of(-np.array([clip.stop for clip in each.held_out]))
                for each in trials()
            ]
        if kind == ENCODER and (count := options.choices):
            rows["random pairs"] = [
                each.accuracy(each.ask("mistaken", each.random_pairs(CHOSEN)))
                for each in trials(count)
            ]
            rows["chosen pairs"] = [each.accuracy(chosen_opinions(each)) for each in trials(count)]
    return rows


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", default="teacher", help="teacher, starter or a checkpoint")
    parser.add_argument("--tasks", nargs="+", default=JUDGED_TASKS)
    parser.add_argument("--episodes", type=int, default=300)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--encoders", nargs="+", default=["measures", "starter"])
    parser.add_argument("--teachers", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--choices", type=int, default=16, help="splits with chosen pairs")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the episodes between runs")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.episodes)

    table: dict[str, list[list[float]]] = defaultdict(list)
    with scratch_arena() as home:
        for task in options.tasks:
            played = plays(task, options.policy, seeds, options.keep or home)
            report(f"{task}: % of successes", 100 * np.mean([each.success for each in played]))
            for name, accuracies in measure(played, options).items():
                table[name].append(accuracies)
    print(
        f"\n| % right, with the standard error over splits | {' | '.join(options.tasks)} | Mean |"
    )
    for name, by_task in table.items():
        columns = 100 * np.array([*by_task, np.mean(by_task, axis=0)])
        cells = (f"{column.mean():.1f} ± {stats.sem(column):.1f}" for column in columns)
        print(f"| {name} | {' | '.join(cells)} |")
    if not options.choices:
        return True
    gains = 100 * np.subtract(table["chosen pairs"], table["random pairs"]).ravel()
    low = stats.ttest_1samp(gains, 0).confidence_interval().low
    report(f"Points that {CHOSEN} chosen pairs gain on random ones", gains.mean())
    return report("The lower end of its 95% interval", low, at_least=0)


if __name__ == "__main__":
    sys.exit(not main())
