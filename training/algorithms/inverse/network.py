"""The network. It encodes each step's cues once, and names the step from those before and after."""

from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from training.algorithms.descent import mixed_precision
from training.algorithms.inverse.cues import CUES, GRID, SLOT
from worlds.actions import ACTION_DTYPE, KEYS
from worlds.errors import UserError

FORMAT = "basalt-arena-inverse-model/1"  # raise it with any change to the cues or the network
_DILATIONS = (1, 1, 2, 4, 8, 16)
REACH = sum(_DILATIONS)  # steps that it sees to each side
_WIDTH = 160
_PLAIN = ("camera", "paces", "ends")  # cues that need no layers of their own
_SLOTS = 9  # the last of the keys
_STILL = 0.15  # degrees; a smaller move is the estimate's noise
_AT_ONCE = 1024  # steps


class _Neighbourhood(nn.Module):
    """A residual convolution over time, as matrix products, which is quicker on a CPU."""

    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(_WIDTH)
        self.mix = nn.Sequential(
            nn.Linear(3 * _WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, _WIDTH)
        )

    def forward(self, hidden: Tensor, present: Tensor) -> Tensor:
        gap, now = self.dilation, (self.norm(hidden) * present).to(hidden.dtype)
        padded = nn.functional.pad(now, (0, 0, gap, gap))
        around = torch.cat([padded[:, : -2 * gap], now, padded[:, 2 * gap :]], dim=-1)
        change: Tensor = self.mix(around)
        return hidden + change


class InverseNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        rows, columns = GRID
        self.maps = nn.Sequential(
            nn.Conv2d(CUES["maps"].shape[-1], 32, 3, padding=1),
            nn.ReLU(inplace=True),
            nn.Conv2d(32, 48, 3, 2, padding=1),
            nn.ReLU(inplace=True),
        )
        self.scene = nn.Linear(48 * ((rows + 1) // 2) * (columns // 2), _WIDTH)
        self.close_ups = nn.Sequential(nn.Linear(CUES["close_ups"].shape[0], 64), nn.ReLU())
        # One detector for all slots, so a slot that was seldom chosen is known from the others.
        self.slot = nn.Sequential(
            nn.Linear(2 * CUES["hotbar"].shape[1] * (SLOT + 2), 16), nn.ReLU()
        )
        self.chosen = nn.Linear(16, 1)
        self.others = nn.Linear(64 + 16 + sum(CUES[name].shape[0] for name in _PLAIN), _WIDTH)
        self.time = nn.ModuleList(_Neighbourhood(dilation) for dilation in _DILATIONS)
        self.norm = nn.LayerNorm(_WIDTH)
        self.keys = nn.Linear(_WIDTH, len(KEYS))
        self.mouse = nn.Linear(_WIDTH, 2)
        nn.init.constant_(self.keys.bias, -4.0)  # most keys are idle
        nn.init.zeros_(self.mouse.weight)

    def forward(self, cues: dict[str, Tensor], present: Tensor) -> tuple[Tensor, Tensor]:
        """Key logits [runs, steps, keys], and the inverse sine of pitch and yaw [runs, steps, 2].

        `present` [runs, steps, 1] is false where a run reaches past an end of its video.
        """
        maps = self.maps(cues["maps"].flatten(0, 1).permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        patches = cues["hotbar"].unfold(-1, SLOT + 2, SLOT).movedim(-2, 2).flatten(3)
        slots = self.slot(patches)
        others = [
            self.close_ups(cues["close_ups"]),
            slots.amax(dim=2),
            *(cues[name] for name in _PLAIN),
        ]
        hidden = self.scene(maps.reshape(*present.shape[:2], -1)) + self.others(
            torch.cat(others, -1)
        )
        for layer in self.time:
            hidden = layer(hidden, present)
        hidden = self.norm(hidden)
        chosen = nn.functional.pad(self.chosen(slots)[..., 0], (len(KEYS) - _SLOTS, 0))
        return (self.keys(hidden) + chosen).float(), self.mouse(hidden) + cues["camera"][..., :2]

    @torch.no_grad()
    def infer(self, cues: np.ndarray) -> np.ndarray:
        """ACTION_DTYPE [steps] for the CUES [steps] of one whole video."""
        device, parts = self.keys.bias.device, []
        for start in range(0, len(cues), _AT_ONCE):
            lead = min(start, REACH)
            run = cues[None, start - lead : start + _AT_ONCE + REACH]
            with mixed_precision(device.type):
                answer = self(as_tensors(run, device), torch.ones(*run.shape, 1, device=device))
            parts.append(torch.cat(answer, dim=-1)[0, lead : lead + _AT_ONCE].cpu().numpy())
        logits, mouse = np.split(np.concatenate(parts), [len(KEYS)], axis=1)
        moves = np.sinh(mouse).clip(-180, 180)
        actions = np.empty(len(cues), ACTION_DTYPE)
        actions["keys"] = (logits > 0) @ (1 << np.arange(len(KEYS)))
        actions["pitch"], actions["yaw"] = np.where(np.abs(moves) < _STILL, 0, moves).T
        return actions

    def save(self, path: Path) -> None:
        tensors = {name: tensor.cpu().contiguous() for name, tensor in self.state_dict().items()}
        save_file(tensors, path, {"format": FORMAT})

    @classmethod
    def load(cls, path: Path) -> "InverseNetwork":
        network = cls()
        try:
            with safe_open(path, "pt") as file:
                if (file.metadata() or {}).get("format") != FORMAT:
                    raise UserError("Another version made that inverse model. Train a new one.")
                network.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
        except (SafetensorError, RuntimeError) as error:
            raise UserError("That inverse model's file is damaged. Train a new one.") from error
        return network


def as_tensors(cues: np.ndarray, device: torch.device | str) -> dict[str, Tensor]:
    return {
        name: torch.from_numpy(cues[name].copy()).to(device).float() for name in CUES.names or ()
    }
