"""How often each task's teacher succeeds by the judge: at its best, and in its varied styles."""

import argparse
import sys

import numpy as np

from benchmarks.measuring import report
from worlds.seeds import parse_seeds
from worlds.tasks import TASKS
from worlds.teachers.players import play_script, script_for
from worlds.voxel.game import Game

BARS = dict.fromkeys(TASKS, 0.9) | {"ObtainDiamond": 0.6, "ObtainDiamondShovel": 0.6}


def measure(task: str, seeds: list[int], best: bool) -> bool:
    games = (Game(TASKS[task], seed) for seed in seeds)
    plays = [play_script(game, script_for("teacher", game, best=best)) for game in games]
    success = float(np.mean([bool(play.verdict and play.verdict.success) for play in plays]))
    steps = np.median([len(play.actions) for play in plays])
    what = f"{task}, {'best' if best else 'varied'} (median {steps:,.0f} steps)"
    return report(what, success, at_least=BARS[task] if best else None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seeds", type=parse_seeds, default="300001-300100")
    options = parser.parse_args()
    met = [measure(task, options.seeds, best) for task in options.task for best in (True, False)]
    sys.exit(not all(met))
