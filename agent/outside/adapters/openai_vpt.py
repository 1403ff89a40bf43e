"""OpenAI's VPT as an outside policy. It runs in MineRL's interpreter, on the author's checkout.

VPT has no ESC. On a BASALT task this presses it once the model has done nothing for
`idle_seconds`, or at `stop_seconds` if that is given. Otherwise the task's limit ends the episode.
"""

from __future__ import annotations

import importlib
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

_STEPS_PER_SECOND = 20
_ENDED_BY_ESC = ("FindCave", "MakeWaterfall", "CreateVillageAnimalPen", "BuildVillageHouse")


class VPT:
    def __init__(
        self,
        weights: str,
        device: str | None = None,
        temperature: float = 2.0,
        idle_seconds: float = 5.0,
        stop_seconds: float | None = None,
    ) -> None:
        vpt: Any = importlib.import_module("agent")  # VPT's agent.py
        if not hasattr(vpt, "MineRLAgent"):
            raise ImportError("`path` must be a checkout of openai/Video-Pre-Training")
        tensors = torch.load(weights, map_location="cpu", weights_only=True)
        # It wants an environment only to compare these settings, which all five tasks have.
        env = SimpleNamespace(
            task=SimpleNamespace(**vpt.ENV_KWARGS),
            action_space=SimpleNamespace(spaces=vpt.TARGET_ACTION_SPACE),
        )
        self._agent = vpt.MineRLAgent(
            env,
            device=device or ("cuda" if torch.cuda.is_available() else "cpu"),
            policy_kwargs={**vpt.POLICY_KWARGS, **_sizes(tensors, vpt.POLICY_KWARGS)},
            pi_head_kwargs={"temperature": float(temperature)},
        )
        # VPT's own loader passes over missing tensors, and would play with random ones.
        missing = self._agent.policy.load_state_dict(tensors, strict=False).missing_keys
        if needed := [name for name in missing if not name.startswith("value_head.")]:
            raise ValueError(f"{weights} lacks {len(needed)} tensors, such as {needed[0]}")
        self._idle_limit = idle_seconds * _STEPS_PER_SECOND
        self._step_limit = (stop_seconds or float("inf")) * _STEPS_PER_SECOND

    def reset(self, task: str, seed: int) -> None:
        self._agent.reset()  # its memory of the last 128 steps
        torch.manual_seed(seed)
        self._may_stop = task in _ENDED_BY_ESC
        self._steps = self._idle_steps = 0

    def act(self, observation: dict[str, Any]) -> dict[str, Any]:
        action = self._agent.get_action(observation)
        self._steps += 1
        busy = any(np.any(value) for value in action.values())
        self._idle_steps = 0 if busy else self._idle_steps + 1
        over = self._idle_steps >= self._idle_limit or self._steps >= self._step_limit
        return dict(action, ESC=int(over and self._may_stop))


def _sizes(tensors: dict[str, torch.Tensor], defaults: dict[str, Any]) -> dict[str, int]:
    """All that differs between the 1x, 2x and 3x models, so their `.model` pickle is not needed."""
    try:
        channels = len(tensors["net.img_process.cnn.stacks.0.firstconv.layer.weight"])
        attention = "net.recurrent_layer.blocks.0.r.orc_block."
        rows, hidden = tensors[attention + "r_layer.weight"].shape
        heads = rows // len(tensors[attention + "b_nd"])
    except (KeyError, TypeError) as error:
        raise ValueError("`weights` is not the .weights file of a VPT policy") from error
    width = channels // defaults["impala_chans"][0]
    return {"impala_width": width, "hidsize": hidden, "attention_heads": heads}
