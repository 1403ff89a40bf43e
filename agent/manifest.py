"""What a checkpoint says about itself. Reading it needs no torch and loads no weights."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from agent.phrases import Language
from worlds.errors import UserError
from worlds.playthrough import FINISH
from worlds.tasks import WORLDS

__all__ = ["FINISH"]

STARTER = Path(__file__).with_name("starter.safetensors")
FORMAT = "basalt-arena-agent/1"
HEADS = 4  # of attention
LEVELS = (1, 2, 3)  # the motor policy, the skills above it, and the planner above those
SOLE_OPTION = "play"  # of an agent without a planner
_WIDEST = 2048


@dataclass(frozen=True)
class Sizes:
    channels: tuple[int, int, int]  # of the ResNet's stages
    features: int  # that the ResNet gives to all three levels
    hidden: int
    planner_width: int
    planner_layers: int

    def __post_init__(self) -> None:
        widths = (*self.channels, self.features, self.hidden, self.planner_width)
        if not all(type(width) is int and 0 < width <= _WIDEST for width in widths):
            raise ValueError(f"widths must be whole numbers up to {_WIDEST}")
        if len(self.channels) != 3 or self.planner_width % HEADS:
            raise ValueError(f"it needs three stages and a planner width divisible by {HEADS}")
        if type(self.planner_layers) is not int or not 0 < self.planner_layers <= 12:
            raise ValueError("the planner has 1 to 12 layers")


PRESETS = {
    "tiny": Sizes((8, 8, 8), 32, 32, 16, 1),
    "cpu": Sizes((32, 48, 64), 256, 256, 64, 2),
    "gpu": Sizes((96, 192, 256), 768, 512, 192, 4),
}


@dataclass(frozen=True)
class Manifest:
    world: str
    tasks: tuple[str, ...]
    options: tuple[str, ...]
    sizes: Sizes
    made_by: str = ""  # the command
    items: tuple[str, ...] = ()  # that it can be told of, where a task shows the inventory
    language: Language | None = None  # if it has text goals
    levels: int = 3
    world_steps: int = 0  # of reinforcement learning, by it and by its ancestors

    def __post_init__(self) -> None:
        if self.world not in WORLDS:
            raise ValueError(f"the world must be one of {', '.join(WORLDS)}")
        for names in (self.tasks, self.options):
            if not 0 < len(names) <= _WIDEST or not all(isinstance(name, str) for name in names):
                raise ValueError("tasks and options must be lists of names")
        if len(self.items) > _WIDEST or not all(isinstance(item, str) for item in self.items):
            raise ValueError("items must be a list of names")
        if FINISH not in self.options:
            raise ValueError(f"no option is called {FINISH}")
        if type(self.levels) is not int or self.levels not in LEVELS:
            raise ValueError("an agent has 1, 2 or 3 levels")
        if type(self.world_steps) is not int or self.world_steps < 0:
            raise ValueError("world_steps must be a count")
        if self.levels < 3 and (SOLE_OPTION not in self.options or len(self.tasks) > 1):
            raise ValueError(f"without a planner it needs one task, and the option {SOLE_OPTION}")


def metadata_of(manifests: Sequence[Manifest]) -> dict[str, str]:
    first, *later = map(asdict, manifests)
    # One key: safetensors writes several in any order, and equal agents must be equal files.
    return {FORMAT: json.dumps(first | ({"later": later} if later else {}))}


def place_of(task: str, manifests: Sequence[Manifest]) -> int:
    """Which of a checkpoint's agents plays a task: the last that learned it, or else the first."""
    return max((n for n, each in enumerate(manifests) if task in each.tasks), default=0)


def read_manifest(path: Path, task: str = "") -> Manifest:
    """That of the agent that plays this task."""
    manifests = read_manifests(path)
    return manifests[place_of(task, manifests)]


def read_manifests(path: Path) -> list[Manifest]:
    """One for each agent in the checkpoint."""
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
    except (OSError, SafetensorError) as error:
        raise UserError(
            "That file is not a checkpoint: it is not in safetensors format."
        ) from error
    if FORMAT not in metadata:
        raise UserError("That safetensors file is not a Basalt Arena agent: it has no manifest.")
    try:
        fields = json.loads(metadata[FORMAT])
        manifests = [_manifest(fields), *map(_manifest, fields.get("later", ()))]
        if len({each.world for each in manifests}) > 1:
            raise ValueError("its agents are of different worlds")
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise UserError(f"That checkpoint's manifest is damaged: {error}.") from error
    return manifests


def _manifest(fields: dict[str, Any]) -> Manifest:
    sizes = Sizes(**fields["sizes"] | {"channels": tuple(fields["sizes"]["channels"])})
    tasks, options, items = (tuple(fields[name]) for name in ("tasks", "options", "items"))
    spoken, made_by = fields.get("language"), str(fields["made_by"])
    language = Language(**spoken | {"words": tuple(spoken["words"])}) if spoken else None
    counts = {name: fields[name] for name in ("levels", "world_steps") if name in fields}
    return Manifest(fields["world"], tasks, options, sizes, made_by, items, language, **counts)
