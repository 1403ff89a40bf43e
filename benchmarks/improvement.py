"""Does rating make the agent better? One figure of one task and training seed a call.

    python -m benchmarks.improvement gain --task MakeWaterfall --seed 1
    python -m benchmarks.improvement gain --recordings 150 --episodes 200 --steps 0
    python -m benchmarks.improvement taste --task MakeWaterfall
    python -m benchmarks.improvement taste --task BuildVillageHouse --tastes plain-showy
    python -m benchmarks.improvement shuffled --runs 10

Every stage is kept under benchmarks/.cache, so a call goes on where a killed one stopped, and a
larger budget pays only for what is new. Delete it after changing what is learned, or how. All
raters are simulated, and the world is voxel.
"""

import argparse
import hashlib
import sys
from pathlib import Path

from agent.manifest import STARTER
from benchmarks.measuring import open_arena

CACHE = Path(__file__).with_name(".cache") / "improvement"


def main() -> bool:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("figure", nargs="?", choices=("gain", "taste", "shuffled"), default="gain")
    add("--task", default="FindCave")
    add("--seed", type=int, default=0, help="Of all that is rated, fitted and tuned.")
    add("--parent", type=Path, default=STARTER, help="A checkpoint.")
    add("--recordings", type=int, default=0, help="Clone the parent from so many, with no options.")
    add("--tastes", default="quick-tall", help="Or low-tall, or plain-showy for the house.")
    add("--episodes", type=int, help="Of the parent, stored and rated. By default as in a round.")
    add("--judgments", type=int, default=300)
    add("--steps", type=int, help="New ones in each tuning. By default as in a round.")
    add("--unseen", type=int, default=200, help="Seeds to evaluate on.")
    add("--runs", type=int, default=10, help="With shuffled labels.")
    add("--cache", type=Path, default=CACHE)
    asked = parser.parse_args()

    with asked.parent.open("rb") as file:
        folder = asked.cache / hashlib.file_digest(file, "sha256").hexdigest()[:12]
    folder = asked.cache / f"recordings-{asked.recordings}" if asked.recordings else folder
    open_arena(folder / f"{asked.task}-{asked.seed}")
    from benchmarks import improvement_figures as figures
    from benchmarks.improvement_stages import Experiment
    from training.orders import DEFAULT_STEPS
    from training.rounds.starting import RATED_SEEDS

    experiment = Experiment(
        folder,
        asked.parent,
        asked.task,
        asked.seed,
        asked.episodes or RATED_SEEDS["voxel"],
        asked.judgments,
        DEFAULT_STEPS["voxel"] if asked.steps is None else asked.steps,
        asked.unseen,
        asked.recordings,
    )
    print(f"{experiment}\n", flush=True)
    if asked.figure == "shuffled":
        return figures.shuffled(experiment, asked.runs)
    if asked.figure == "taste":
        return figures.taste(experiment, asked.tastes)
    return figures.gain(experiment)


if __name__ == "__main__":
    sys.exit(not main())
