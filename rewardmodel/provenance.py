"""All that makes a reward model. The same recipe, code and machine give the same weights."""

import hashlib
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rewardmodel.demonstrations import demonstration_pairs
from rewardmodel.evidence import ENCODER, choose_pool
from rewardmodel.material import Entry, record_of
from rewardmodel.models import RewardModel
from trajectories.models import Task

# The modules that turn a record into weights. An encoder's name covers the rest.
_SOURCES = ("ensemble", "fitting", "material", "opinions", "summaries")


@dataclass(frozen=True)
class Recipe:
    task: Task
    world: str
    simulated: bool
    encoder: str  # its kind
    record: list[Entry]
    demonstrations: list[tuple[int, int]]
    seed: int

    @classmethod
    def asked(cls, settings: dict[str, Any], seed: int) -> "Recipe":
        """With the judgments as they stand now."""
        pool, shown = choose_pool(settings), settings.get("demonstrations")
        pairs = demonstration_pairs(shown, pool.task, pool.world) if shown else []
        encoder, record = settings.get("encoder", ENCODER), record_of(pool.judgments)
        return cls(pool.task, pool.world, pool.simulated, encoder, record, pairs, seed)

    @classmethod
    def of(cls, model: RewardModel) -> "Recipe":
        record = [Entry(*entry) for entry in model.judgments]
        rest = model.recipe["demonstrations"], model.recipe["seed"]
        return cls(model.task, model.world, model.simulated, model.encoder_kind, record, *rest)

    def fields(self) -> dict[str, Any]:
        """For the RewardModel."""
        rest = {"seed": self.seed, "code": code_version(), "demonstrations": self.demonstrations}
        return {
            "task": self.task,
            "world": self.world,
            "simulated": self.simulated,
            "judgments": self.record,
            "judgment_count": len(self.record),
            "recipe": rest,
        }


def code_version() -> str:
    """A release's number says too little of a checkout, so the fit's own source is hashed."""
    source = "".join(Path(__file__).with_name(f"{name}.py").read_text() for name in _SOURCES)
    libraries = ", ".join(f"{name} {version(name)}" for name in ("torch", "numpy"))
    digest = hashlib.sha256(source.encode()).hexdigest()[:12]
    return f"fit {digest}, {libraries}"
