"""The motor policy: from pixels and a goal to keys and mouse, twenty times a second."""

import torch
from torch import Tensor, nn

from agent.choices import Choices
from agent.controls import CONTROL_SIZES
from agent.goals import GOAL
from agent.manifest import Sizes
from agent.memory import CONTEXT, TICK
from worlds.tasks import AGENT_SIZE

_PATCH = 4  # pixels a side
_GRID = AGENT_SIZE[0] // _PATCH


def _convolution(inputs: int, outputs: int, size: int, stride: int) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = _convolution(channels, channels, 3, 1)
        self.second = _convolution(channels, channels, 3, 1)

    def forward(self, maps: Tensor) -> Tensor:
        return torch.relu_(maps + self.second(torch.relu_(self.first(maps))))


class Motor(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        first, second, third = sizes.channels
        self.encoder = nn.Sequential(
            _convolution(2 * 3 * _PATCH**2, first, 1, 1),
            nn.ReLU(inplace=True),
            _convolution(first, second, 3, 2),
            nn.ReLU(inplace=True),
            _Residual(second),
            _convolution(second, third, 3, 2),
            nn.ReLU(inplace=True),
            _Residual(third),
            nn.Flatten(),
            nn.Linear(third * (_GRID // 4) ** 2, sizes.features),
            nn.LayerNorm(sizes.features),
        )
        self.seen = nn.Linear(sizes.features, sizes.hidden)
        self.asked = nn.Linear(CONTEXT + len(GOAL.sizes) + 1, sizes.hidden)
        self.controls = nn.Sequential(
            nn.GELU(),
            nn.Linear(sizes.hidden, sizes.hidden),
            nn.GELU(),
            Choices(sizes.hidden, CONTROL_SIZES),
        )

    def see(self, now: Tensor, tick_ago: Tensor) -> Tensor:
        """The features [n, features] that all levels share, of uint8 [n, height, width, 3]."""
        # With each 4x4 patch as one vector, the stride-4 stem is a single matrix product.
        patches = [
            frames.reshape(len(frames), _GRID, _PATCH, _GRID, _PATCH * 3).transpose(2, 3)
            for frames in (now, tick_ago)
        ]
        stack = torch.cat(patches, dim=3).flatten(3).permute(0, 3, 1, 2)
        features: Tensor = self.encoder(stack.float().sub_(112).div_(64))
        return features

    def forward(self, features: Tensor, context: Tensor, goal: Tensor, goal_age: Tensor) -> Tensor:
        """Choices of controls. `goal_age` [n] counts the steps since the goal was set."""
        asked = self.asked(torch.cat([context, goal, goal_age[:, None] / TICK], dim=1))
        choices: Tensor = self.controls(self.seen(features) + asked)
        return choices
