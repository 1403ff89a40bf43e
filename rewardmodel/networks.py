"""Frozen networks that can look at frames for the reward model, each named after its weights."""

import hashlib
from pathlib import Path

import numpy as np
import torch
from torch import nn

from agent.hierarchy import Agent
from rewardmodel.features import VERSION, Encoder
from worlds.errors import UserError
from worlds.tasks import AGENT_SIZE

WIDE = (224, 126)  # real footage, in its own shape and in whole patches
_ENLARGED = (84, 84)  # the voxel world's small frames
_IMAGENET_MEAN = torch.tensor([0.485, 0.456, 0.406])[:, None, None]
_IMAGENET_DEVIATION = torch.tensor([0.229, 0.224, 0.225])[:, None, None]


def motor_encoder(checkpoint: Path) -> Encoder:
    """What an agent's motor policy sees in a still frame."""
    agent = Agent.load(checkpoint)

    @torch.no_grad()
    def look(frames: np.ndarray) -> np.ndarray:
        return agent.motor.see(*[torch.from_numpy(frames)] * 2).numpy()

    name = f"starter/{VERSION}@{_digest(agent.motor)}"
    return Encoder(name, AGENT_SIZE, look, agent.manifest.sizes.features)


def dinov2_encoder(source: str, size: tuple[int, int]) -> Encoder:
    """`source` is a model's name on the Hugging Face hub, or a folder."""
    try:
        from transformers import Dinov2Model

        model = Dinov2Model.from_pretrained(source, use_safetensors=True).eval()
    except ImportError as error:
        raise UserError("That encoder needs: pip install 'basalt-arena[pretrained]'") from error
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot load {source!r}: {str(error).splitlines()[0]}") from error

    @torch.no_grad()
    def look(frames: np.ndarray) -> np.ndarray:
        pixels = torch.from_numpy(frames).permute(0, 3, 1, 2) / 255
        if size == AGENT_SIZE:
            pixels = nn.functional.interpolate(pixels, _ENLARGED, mode="bilinear")
        whole: torch.Tensor = model((pixels - _IMAGENET_MEAN) / _IMAGENET_DEVIATION).pooler_output
        return whole.numpy()

    name = f"dinov2/{VERSION}@{_digest(model)}/{size[0]}x{size[1]}"
    return Encoder(name, size, look, model.config.hidden_size)


def _digest(network: nn.Module) -> str:
    digest = hashlib.sha256()
    for tensor in network.state_dict().values():
        digest.update(tensor.numpy().tobytes())
    return digest.hexdigest()[:16]
