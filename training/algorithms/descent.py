"""What all supervised training shares: the device, mixed precision and one cycle of AdamW."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from worlds.errors import UserError

_WARMING = 0.03  # the share of the cycle over which the rate rises
_CPU_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def pick_device(asked: str) -> str:
    """`auto` is CUDA where there is one."""
    if asked == "cuda" and not torch.cuda.is_available():
        raise UserError("This machine has no CUDA device that torch can use.")
    return ("cuda" if torch.cuda.is_available() else "cpu") if asked == "auto" else asked


def mixed_precision(device: str) -> torch.autocast:
    """bfloat16 where the hardware has it. Emulated, it is many times slower than float32."""
    native = torch.cuda.is_bf16_supported(False) if device == "cuda" else _CPU_HAS_BFLOAT16
    return torch.autocast(device, torch.bfloat16, enabled=native)


class Descent:
    """AdamW with a rate that rises quickly, then falls in a line to nothing."""

    def __init__(self, weights: Iterable[nn.Parameter], rate: float, weight_decay: float) -> None:
        self.optimiser = torch.optim.AdamW(
            weights, rate, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True
        )
        self._rate = rate

    def step(self, loss: Tensor, done: float) -> None:
        """`done` is the share of the cycle that is over once half of this update is."""
        self.optimiser.param_groups[0]["lr"] = self._rate * min(done / _WARMING, 1 - done)
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
