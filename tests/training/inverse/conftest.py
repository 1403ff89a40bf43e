import numpy as np
import pytest

from trajectories.catalogue import find_task, policy_named
from trajectories.models import Episode, Trace
from worlds.actions import ACTION_DTYPE, BIT
from worlds.tasks import VOXEL_VERSION


def stroll(seed, steps):
    """Walks, sidesteps and turns, each for a few steps at a time."""
    rng = np.random.default_rng(seed)
    spells = np.zeros(steps // 6 + 1, ACTION_DTYPE)
    spells["keys"] = rng.choice([0, BIT["forward"], BIT["left"], BIT["right"]], len(spells))
    spells["yaw"] = rng.choice([0, 0, -6, -1.6, 1.6, 6], len(spells))
    return spells.repeat(6)[:steps]


@pytest.fixture
def recorded(db):
    """Store a voxel episode that has actions and no video."""

    def store(seed, steps=20, task="FindCave", **fields):
        fields = {"world": "voxel", "world_version": VOXEL_VERSION} | fields
        policy = policy_named("person", "voxel")
        episode = Episode.objects.create(
            task=find_task(task), policy=policy, seed=seed, steps=steps, **fields
        )
        Trace.objects.create(episode=episode, actions=stroll(seed or 0, steps).tobytes())
        return episode

    return store
