from pathlib import Path

import numpy as np
import pytest

from agent.outside.player import SPARE_POLICY
from agent.playing import play
from trajectories.rollouts import play_batch
from worlds.actions import BIT, KEYS

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture
def impatient_wanderer(tmp_path, monkeypatch):
    (tmp_path / "wanderer.py").write_text((EXAMPLES / "wanderer.py").read_text())
    listed = (EXAMPLES / "policies.toml").read_text().replace("patience = 600", "patience = 40")
    (tmp_path / "policies.toml").write_text(listed)
    monkeypatch.setenv("ARENA_POLICIES", str(tmp_path / "policies.toml"))
    yield
    SPARE_POLICY.close()


def share_held(key, episodes):
    return np.mean(np.concatenate([each.actions["keys"] for each in episodes]) & BIT[key] != 0)


@pytest.mark.slow
def test_a_distilled_policy_walks_jumps_and_gives_up_like_its_model(
    command, impatient_wanderer, monkeypatch
):
    # From a handful of episodes it learns their last pictures by heart, and not the time.
    shown = play_batch("FindCave", ["wanderer"], range(1, 31)).episodes.all()
    small = ("--preset", "tiny", "--episodes", 30, "--epochs", 40)
    made = command("pretrain", "--task", "FindCave", "--from-policy", "wanderer", *small)

    monkeypatch.delenv("ARENA_POLICIES")
    plays = list(play("FindCave", range(101, 121), Path(made["checkpoint"])))
    for key in KEYS:
        assert share_held(key, plays) == pytest.approx(share_held(key, shown), abs=0.03), key
    assert share_held("jump", shown) == 3 / 40
    keys = np.concatenate([each.actions["keys"] for each in plays])
    assert not (keys & ~np.uint32(BIT["forward"] | BIT["jump"] | BIT["ESC"])).any()
    assert all(each.actions["keys"][-1] & BIT["ESC"] for each in plays)
    assert [len(each.actions) for each in plays] == pytest.approx([40] * 20, abs=8)
