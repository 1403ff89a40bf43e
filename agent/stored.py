"""A checkpoint as a file: one agent's weights, or those of several that play different tasks.

The first agent's tensors have their plain names, and the next one's end in `#1`. Loads no torch.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file

from agent.manifest import Manifest, metadata_of, place_of, read_manifests
from worlds.errors import UserError

MISMATCH = "That checkpoint's tensors do not match its manifest."
_OF_AGENT = "#"


class Stored(NamedTuple):
    manifest: Manifest
    tensors: dict[str, np.ndarray]


def read_agents(path: Path) -> list[Stored]:
    agents = {_suffix(n): Stored(each, {}) for n, each in enumerate(read_manifests(path))}
    try:
        tensors = load_file(path)
    except TypeError as error:
        raise UserError("That checkpoint's weights must be float32 or float16.") from error
    for key, tensor in tensors.items():
        name, mark, place = key.partition(_OF_AGENT)
        if mark + place not in agents:
            raise UserError(MISMATCH)
        agents[mark + place].tensors[name] = tensor
    return list(agents.values())


def write_agents(agents: Sequence[Stored], path: Path) -> None:
    """An agent is left out if later ones have taken over all its tasks."""
    manifests = [agent.manifest for agent in agents]
    playing = {place_of(task, manifests) for each in manifests for task in each.tasks}
    kept = [agents[place] for place in sorted(playing)]
    tensors = {
        name + _suffix(place): tensor
        for place, agent in enumerate(kept)
        for name, tensor in agent.tensors.items()
    }
    save_file(tensors, path, metadata_of([agent.manifest for agent in kept]))


def _suffix(place: int) -> str:
    return f"{_OF_AGENT}{place}" if place else ""
