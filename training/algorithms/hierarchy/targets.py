"""Target networks: slow copies that a critic bootstraps on, so that it does not chase itself."""

from copy import deepcopy

import torch
from torch import nn


class Targets(nn.Module):
    def __init__(self, critics: nn.ModuleList, following: float) -> None:
        """With a `following` of 1 they are the critics themselves."""
        super().__init__()
        self.critics, self._following = deepcopy(critics), following

    @torch.no_grad()
    def follow(self, critics: nn.ModuleList) -> None:
        for slow, quick in zip(self.critics.parameters(), critics.parameters(), strict=True):
            slow.lerp_(quick, self._following)
