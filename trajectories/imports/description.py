"""The figures that `describe_episodes`, its page and the API give for a task's episodes."""

from collections import Counter
from dataclasses import asdict
from itertools import combinations
from typing import Any

import numpy as np
from django.db.models import Count, F

from trajectories.catalogue import find_policy, find_task, only_world
from trajectories.imports.behaviour import CAMERA_EDGES, summarise_actions
from trajectories.models import Episode, Trace
from worlds.errors import UserError
from worlds.tasks import STEPS_PER_SECOND

LENGTH_BINS = 12  # at most
BIN_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300)
PAIRS_LISTED = 6
SAMPLE_STEPS, SAMPLE_EPISODES = 250_000, 200
_MODULUS, _GOLDEN = 2**20, 648_055  # their ratio spreads consecutive ids evenly


def describe_episodes(
    task: str, policy: str = "", world: str = "", *, sample: bool = False
) -> dict[str, Any]:
    """Lengths and endings cover every episode; keys and camera, those that have actions.

    With `sample`, as for a page, the latter come from an even spread of a large set.
    """
    episodes = Episode.objects.filter(task=(found := find_task(task)))
    if policy:
        episodes = episodes.filter(policy=find_policy(policy))
    if world:
        episodes = episodes.filter(world=world)
    # Few rows come back, since episodes of one task have few distinct lengths.
    kinds = episodes.values_list("world", "ending", "incomplete", "steps")
    groups = list(kinds.annotate(Count("pk")))
    if not groups:
        played = f" by {policy}" if policy else ""
        raise UserError(f"There are no episodes of {found}{played}. Roll some out or import some.")
    world = only_world(group[0] for group in groups)
    endings: Counter[str] = Counter()
    for _, ending, _, _, count in groups:
        endings[ending or "unknown"] += count
    lengths = np.repeat([group[3] for group in groups], [group[4] for group in groups])
    share = min(SAMPLE_STEPS / max(int(lengths.sum()), 1), SAMPLE_EPISODES / len(lengths))
    sampled = sample and share < 1
    if sampled:
        # Every nth id would keep hitting one policy of a batch, so draw lots by a hash of it.
        lot = F("pk") * _GOLDEN % _MODULUS
        episodes = episodes.alias(lot=lot).filter(lot__lt=share * _MODULUS)
    traces = Trace.objects.filter(episode__in=episodes, actions__isnull=False)
    blobs = traces.values_list("actions", flat=True).iterator(chunk_size=100)
    behaviour = summarise_actions(blob or b"" for blob in blobs)
    return {
        "task": found.name,
        "policy": policy or None,
        "world": world,
        "episodes": endings.total(),
        "incomplete": sum(count for _, _, incomplete, _, count in groups if incomplete),
        "endings": dict(endings.most_common()),
        "lengths": _lengths(lengths),
        "sampled": sampled,
        **asdict(behaviour),
        "camera_edges": list(CAMERA_EDGES),
    }


def strongest_pairs(correlations: dict[str, dict[str, float]]) -> list[tuple[str, str, float]]:
    pairs = [(a, b, correlations[a][b]) for a, b in combinations(correlations, 2)]
    return sorted(pairs, key=lambda pair: -abs(pair[2]))[:PAIRS_LISTED]


def _lengths(steps: np.ndarray) -> dict[str, Any]:
    seconds = next(
        (n for n in BIN_SECONDS if n * STEPS_PER_SECOND * LENGTH_BINS >= steps.max()), 600
    )
    width = seconds * STEPS_PER_SECOND
    return {
        "shortest": int(steps.min()),
        "median": float(np.median(steps)),
        "longest": int(steps.max()),
        "total": int(steps.sum()),
        "bin_steps": width,
        "counts": np.bincount(np.maximum(steps - 1, 0) // width).tolist(),
    }
