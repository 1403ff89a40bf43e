"""The adapter against a stand-in with the interface and the tensor names of VPT's agent.py."""

import importlib.util
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from agent.outside.registry import outside_policies

BLOCK = "net.recurrent_layer.blocks.0.r.orc_block."
TENSORS = {
    "net.img_process.cnn.stacks.0.firstconv.layer.weight": torch.zeros(64, 3, 3, 3),
    BLOCK + "r_layer.weight": torch.zeros(80, 1024),
    BLOCK + "b_nd": torch.zeros(10, 128),
    "pi_head.buttons.linear_layer.bias": torch.zeros(8641),
}


class MineRLAgent:
    """Walks for its first ten steps, and then does nothing."""

    def __init__(self, env, device, policy_kwargs, pi_head_kwargs):
        self.sizes, self.policy = policy_kwargs, self

    def load_state_dict(self, tensors, strict):
        return SimpleNamespace(missing_keys=sorted(TENSORS.keys() - tensors.keys()))

    def reset(self):
        self.seen = 0

    def get_action(self, observation):
        self.seen += 1
        return {"forward": np.array([int(self.seen <= 10)]), "camera": np.zeros((1, 2))}


@pytest.fixture
def load(tmp_path, monkeypatch):
    (tmp_path / "policies.toml").write_text('[vpt]\nfactory = "vpt"')
    monkeypatch.setenv("ARENA_POLICIES", str(tmp_path / "policies.toml"))
    listed = outside_policies()["vpt"]
    assert (listed.python, listed.worlds) == ("minerl", ("minerl",))
    name, factory = listed.factory.split(":")
    spec = importlib.util.spec_from_file_location(name, f"{listed.path[-1]}/{name}.py")
    adapter = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(adapter)
    vpt = SimpleNamespace(
        MineRLAgent=MineRLAgent,
        ENV_KWARGS={},
        TARGET_ACTION_SPACE={},
        POLICY_KWARGS={"impala_chans": [16, 32, 32], "hidsize": 2048},
    )

    def make(tensors=TENSORS, **options):
        torch.save(tensors, tmp_path / "model.weights")
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "agent", vpt)
            return getattr(adapter, factory)(str(tmp_path / "model.weights"), **options)

    return make


def stops_at(policy, task):
    policy.reset(task, 1)
    return next((step for step in range(1, 200) if policy.act({})["ESC"]), None)


def test_it_stops_after_five_idle_seconds_and_forgets_between_episodes(load):
    policy = load()
    assert [stops_at(policy, "FindCave"), stops_at(policy, "MakeWaterfall")] == [110, 110]
    assert stops_at(policy, "ObtainDiamondShovel") is None
    assert stops_at(load(stop_seconds=0.25), "FindCave") == 5


def test_the_models_size_is_read_from_its_weights(load):
    sizes = load()._agent.sizes
    assert (sizes["impala_width"], sizes["hidsize"], sizes["attention_heads"]) == (4, 1024, 8)


def test_weights_that_are_incomplete_or_hold_more_than_tensors_are_refused(load):
    with pytest.raises(ValueError, match="lacks 1 tensors"):
        load(dict(list(TENSORS.items())[:-1]))
    with pytest.raises(ValueError, match=r"not the \.weights file"):
        load({"other": torch.zeros(1)})
    with pytest.raises(Exception, match="Weights only load failed"):
        load({"object": SimpleNamespace()})
