"""How many key presses the inverse dynamics model gets right, on unseen videos imported bare."""

import argparse
import io
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from django.core.management import call_command

from benchmarks.measuring import cpu_seconds, report, scratch_arena
from training.algorithms.inverse.marks import mark
from worlds.actions import BIT, Action
from worlds.seeds import TRAINING_SEEDS
from worlds.voxel.scenarios import starting_world

if TYPE_CHECKING:
    from trajectories.models import Episode

# The teachers' episodes of each task: about 20,000 steps to learn from, and 3,000 to be marked on.
LABELLED = {
    "FindCave": 25,
    "MakeWaterfall": 60,
    "CreateVillageAnimalPen": 30,
    "BuildVillageHouse": 25,
}
UNSEEN = {"FindCave": 4, "MakeWaterfall": 10, "CreateVillageAnimalPen": 6, "BuildVillageHouse": 4}
FIRST_UNSEEN_SEED = 900_001
BAR = 0.9


def command(*arguments: object) -> dict[str, Any]:
    out = io.StringIO()
    call_command(*map(str, arguments), "--json", stdout=out)
    return dict(json.loads(out.getvalue()))


def train(updates: int | None = None) -> Path:
    """The model's file."""
    from training.models import InverseModel
    from trajectories.files import local_copy
    from trajectories.rollouts import play_batch

    for task, episodes in LABELLED.items():
        play_batch(task, ["teacher"], TRAINING_SEEDS[:episodes])
    started = cpu_seconds()
    longer = ("--updates", updates) if updates else ()
    print(command("train_inverse_model", "--policy", "teacher", *longer)["summary"])
    report("CPU seconds to read the play and train", cpu_seconds() - started)
    return local_copy(InverseModel.objects.get().weights)


def label_unseen() -> "list[tuple[Episode, np.ndarray]]":
    """Episodes, each with the actions that were inferred from a bare copy of its video."""
    from training.labelling import actions_to_clone
    from trajectories.models import Episode

    pairs, first = [], FIRST_UNSEEN_SEED
    for task, episodes in UNSEEN.items():
        seeds, first = f"{first}-{first + episodes - 1}", first + episodes
        made = command("rollout", "--task", task, "--policy", "teacher", "--seeds", seeds)
        for each in made["episodes"]:
            bare = ("--task", task, "--policy", "videos", "--world", "voxel")
            [copy] = command("import_episodes", each["video"], *bare)["episodes"]
            pairs.append([Episode.objects.get(pk=one["id"]) for one in (each, copy)])
    started = cpu_seconds()
    steps = command("label_videos")["steps"]
    report("Steps labelled a CPU second, decoding included", steps / (cpu_seconds() - started))
    return [(played, np.asarray(actions_to_clone(copy))) for played, copy in pairs]


def measure(labelled: "list[tuple[Episode, np.ndarray]]") -> bool:
    recorded = np.concatenate([np.asarray(episode.actions) for episode, _ in labelled])
    inferred = np.concatenate([actions for _, actions in labelled])
    marks = mark(recorded, inferred)
    met = [
        report(f"F1 over all presses in {marks['steps']:,} steps", marks["f1"], at_least=BAR),
        report("F1 of the mean key", marks["mean_f1"], at_least=BAR),
        *(
            report(f"  {key['key']}, held for {key['presses']:,} steps", key["f1"], at_least=BAR)
            for key in marks["keys"]
        ),
    ]
    for axis in marks["mouse"]:
        report(f"{axis['axis']}: in the right bin of 11", axis["same_bin"])
        report("  while it moves", axis["same_bin_moving"])
        report("  mean error in degrees", axis["error"])
    footed = np.concatenate([_can_jump(episode) for episode, _ in labelled])
    jumps = [actions[footed] for actions in (recorded, inferred)]
    for actions in jumps:
        actions["keys"] &= BIT["jump"]
    report("F1 of jump without the steps in mid-air, where it does nothing", mark(*jumps)["f1"])
    return all(met)


def _can_jump(episode: "Episode") -> list[bool]:
    world, footed = starting_world(episode.task.name, episode.seed or 0), []
    for action in np.asarray(episode.actions).tolist():
        footed.append(world.body.on_ground or world.body.in_water)
        world.step(Action(*action))
    return footed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, help="In place of the command's default.")
    options = parser.parse_args()
    with scratch_arena():
        train(options.updates)
        sys.exit(not measure(label_unseen()))
