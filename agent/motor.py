"""The motor policy: from pixels and a goal to keys and mouse, twenty times a second."""

import torch
from torch import Tensor, nn

from agent.belongings import Belongings
from agent.choices import IMPOSSIBLE, Choices
from agent.controls import CONTROL_SIZES
from agent.goals import GOAL
from agent.intent import Intent, Intents
from agent.manifest import Sizes
from agent.memory import TICK
from worlds.tasks import AGENT_SIZE

_PATCH = 4  # pixels a side
_GRID = AGENT_SIZE[0] // _PATCH
_AIM = slice(AGENT_SIZE[0] // 2 - 8, AGENT_SIZE[0] // 2 + 8)  # the pixels round the crosshair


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


class _Flatten(nn.Module):
    """In the order of memory. Otherwise every gradient below it is laid out the slow way."""

    def forward(self, maps: Tensor) -> Tensor:
        return maps.permute(0, 2, 3, 1).flatten(1)


class Motor(nn.Module):
    allowed: Tensor  # bool [options, controls, values]: what each option may do

    def __init__(self, sizes: Sizes, options: int, items: int) -> None:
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
            _Flatten(),
            nn.Linear(third * (_GRID // 4) ** 2, sizes.features),
        )
        # Building turns on a pixel or two at the crosshair, which the strides would blur.
        self.aim = nn.Sequential(
            _convolution(3 * 2**2, first, 1, 1),
            nn.ReLU(inplace=True),
            _convolution(first, first, 3, 2),
            nn.ReLU(inplace=True),
            _Flatten(),
            nn.Linear(first * 4**2, sizes.features),
        )
        self.norm = nn.LayerNorm(sizes.features)
        self.belongings = Belongings(sizes.features, items)
        self.harm = nn.Sequential(nn.Linear(sizes.features, first), nn.GELU(), Choices(first, (2,)))
        self.seen = nn.Linear(sizes.features, sizes.hidden)
        self.intents = Intents(sizes.hidden, options)
        self.goal = nn.Linear(len(GOAL.sizes) + 1, sizes.hidden)
        self.deeper = nn.Sequential(nn.GELU(), nn.Linear(sizes.hidden, sizes.hidden))
        self.controls = nn.Sequential(
            nn.GELU(),
            nn.Linear(sizes.hidden, sizes.hidden),
            nn.GELU(),
            Choices(sizes.hidden, CONTROL_SIZES),
        )
        shape = (options, len(CONTROL_SIZES), max(CONTROL_SIZES))
        self.register_buffer("allowed", torch.ones(shape, dtype=torch.bool))

    def see(self, now: Tensor, tick_ago: Tensor) -> Tensor:
        """The picture's features [n, features], of uint8 [n, height, width, 3]."""
        whole = self.encoder(_patches(_PATCH, now, tick_ago))
        features: Tensor = self.norm(whole + self.aim(_patches(2, now[:, _AIM, _AIM])))
        return features

    def forward(self, features: Tensor, intent: Intent, goal: Tensor, goal_age: Tensor) -> Tensor:
        """Choices of controls. `goal_age` [n] counts the steps since the goal was set."""
        asked = self.goal(torch.cat([goal, goal_age[:, None] / TICK], dim=1))
        hidden = self.seen(features) + self.intents(intent) + asked
        choices: Tensor = self.controls(hidden + self.deeper(hidden))
        return choices.masked_fill(~self.allowed[intent.option], IMPOSSIBLE)

    @torch.no_grad()
    def soften(self, temperature: float) -> None:
        """Have draws at this temperature come with the chances that it has now."""
        for weights in self.controls[-1].parameters():
            weights.mul_(temperature)


def _patches(side: int, *stack: Tensor) -> Tensor:
    """With each patch of these frames as one vector, a strided stem is a single matrix product."""
    count, grid = len(stack[0]), stack[0].shape[1] // side
    patches = [
        frames.reshape(count, grid, side, grid, side * 3).transpose(2, 3) for frames in stack
    ]
    joined = torch.cat(patches, dim=3).flatten(3).permute(0, 3, 1, 2)
    device = joined.device.type
    dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
    return joined.to(dtype).sub_(112).div_(64)
