from pathlib import Path

import numpy as np
import pytest

from agent.outside.player import SPARE_POLICY
from agent.playing import play
from worlds.actions import BIT

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture
def impatient_wanderer(tmp_path, monkeypatch):
    (tmp_path / "wanderer.py").write_text((EXAMPLES / "wanderer.py").read_text())
    listed = (EXAMPLES / "policies.toml").read_text().replace("patience = 600", "patience = 40")
    (tmp_path / "policies.toml").write_text(listed)
    monkeypatch.setenv("ARENA_POLICIES", str(tmp_path / "policies.toml"))
    yield
    SPARE_POLICY.close()


@pytest.mark.slow
def test_a_distilled_policy_walks_and_gives_up_like_its_model(
    command, impatient_wanderer, monkeypatch
):
    task = ("--task", "FindCave")
    command("rollout", *task, "--policy", "wanderer", "--seeds", "1-6")
    small = ("--preset", "tiny", "--episodes", 6, "--epochs", 200)
    made = command("pretrain", *task, "--from-policy", "wanderer", *small)

    monkeypatch.delenv("ARENA_POLICIES")
    plays = list(play("FindCave", range(101, 106), Path(made["checkpoint"])))
    keys = np.concatenate([each.actions["keys"] for each in plays])
    assert np.mean(keys & BIT["forward"] != 0) > 0.9
    assert not (keys & ~np.uint32(BIT["forward"] | BIT["jump"] | BIT["ESC"])).any()
    assert all(each.actions["keys"][-1] & BIT["ESC"] and len(each.actions) < 150 for each in plays)
