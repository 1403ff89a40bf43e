"""Cloning beside its bare network, and batched play beside the world alone, on one core."""

import sys
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import torch

import worlds
from agent.hierarchy import Agent
from agent.manifest import STARTER
from agent.playing import play
from agent.tables import Table
from benchmarks.measuring import report
from training.algorithms.cloning import Cloner, CloningSettings
from training.algorithms.demonstrations import Demonstration, replayed
from training.algorithms.shelf import Shelf
from worlds.tasks import AGENT_SIZE, TASKS

FIRST_SEED = 920_001
CLONED = ("FindCave", "MakeWaterfall", "BuildVillageHouse")  # those of starter's first agent
UPDATES, TURNS = 25, 4


def cloning(agent: Agent, folder: Path) -> bool:
    shelf, rng = Shelf(folder, agent.manifest), np.random.default_rng(0)
    for task in map(TASKS.__getitem__, CLONED):
        shelf.add(
            Demonstration(
                task.name,
                task.max_steps,
                each.actions,
                each.options,
                partial(replayed, task, each.seed, each.actions, ()),
                held_out=False,
            )
            for each in play(task.name, range(FIRST_SEED, FIRST_SEED + 8), "coach")
        )
    settings = CloningSettings()
    cloner, rows = Cloner(agent, settings), shelf.rows
    # Drawn as cloning draws them, since a batch's cost depends on how many decisions it holds.
    batches = [cloner.batch(rows[places], shelf) for places in cloner.draws(shelf, UPDATES, rng)]
    list(cloner.learn(shelf, range(3), 1_000, rng))
    whole = bare = 0.0
    for _ in range(TURNS):
        start = time.perf_counter()
        list(cloner.learn(shelf, range(UPDATES), 1_000, rng))
        middle = time.perf_counter()
        cloner.train()
        for batch in batches:
            cloner.update(batch, 0.01, rng)
        whole, bare = whole + middle - start, bare + time.perf_counter() - middle
    report("Cloning from the shelf, lessons a second", TURNS * UPDATES * settings.batch / whole)
    return report("  share of its speed on batches in memory", bare / whole, at_least=0.8)


def playing(agent: Agent, task: str) -> bool:
    table = Table(agent, TASKS[task], count(FIRST_SEED))
    start = time.process_time()
    ended = table.advance(1_200)
    middle = time.process_time()
    plays = [each.playthrough for each in ended[:12]]
    frames = sum(1 for p in plays for _ in worlds.replay(task, p.seed, p.actions, AGENT_SIZE))
    speed, alone = table.steps / (middle - start), frames / (time.process_time() - middle)
    met = report(f"{task}, steps a second with all three levels", speed, at_least=1_000)
    report(f"  share of the world's speed alone ({alone:,.0f})", speed / alone)
    return met


if __name__ == "__main__":
    torch.set_num_threads(1)
    met = [playing(Agent.load(STARTER, task), task) for task in TASKS]
    with tempfile.TemporaryDirectory() as scratch:
        met.append(cloning(Agent.load(STARTER), Path(scratch)))
    sys.exit(not all(met))
