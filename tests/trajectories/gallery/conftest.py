import numpy as np
import pytest

from trajectories.models import Policy, Series, Task
from trajectories.rollouts import store_playthrough
from worlds.actions import ACTION_DTYPE, BIT
from worlds.playthrough import Ending, OptionSpan, Playthrough, Verdict


@pytest.fixture
def make_episode():
    """Twenty steps of walking, then ten of jumping, in the voxel world and with no video."""

    def make(seed=5):
        rows = [(BIT["forward"], 0, 0)] * 20 + [(BIT["jump"], 0, 2.5)] * 10
        options = [
            OptionSpan(0, "explore", {"explore": 0.9, "go_deeper": 0.1}),
            OptionSpan(20, "go_deeper", {"explore": 0.25, "go_deeper": 0.75}),
        ]
        verdict = Verdict(True, {"entered_cave": True}, {"depth": 3.0}, np.full(30, 0.25, "f4"))
        play = Playthrough(
            seed,
            np.array(rows, ACTION_DTYPE),
            options,
            Ending.TIME_LIMIT,
            verdict,
            blocked=[4, 5, 12],
        )
        task, policy = Task.objects.get(name="FindCave"), Policy.objects.get(name="random")
        episode = store_playthrough(task, policy, play)
        values = np.array([np.nan, *range(1, 30)], "<f4")
        Series.objects.create(episode=episode, name="<b>reward</b>", data=values.tobytes())
        return episode

    return make
