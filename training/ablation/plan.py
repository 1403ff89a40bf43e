"""What an ablation compares, and on what. Loads neither Django nor torch."""

import re
from dataclasses import dataclass, field
from typing import Any

from training.algorithms.rewarded.objective import until
from worlds.errors import UserError
from worlds.tasks import VOXEL_VERSION, TaskSpec, playable_task

OPTION_STEPS = 40
_GOAL = re.compile(r"([\w-]+)(?::([\w:]+))?(?:@([0-9]{1,9}))?")


@dataclass(frozen=True)
class Variant:
    """How a cell differs from the full agent."""

    label: str
    group: str = ""
    part: str = ""  # that it lacks, in one word
    levels: int = 3
    demonstrations: bool = True
    videos: bool = True
    training: dict[str, Any] = field(default_factory=dict)  # arguments of its run


FULL = "full"
VARIANTS = {
    FULL: Variant("Three levels"),
    "two-levels": Variant("Two levels", "Levels", "Planning", levels=2),
    "flat-ppo": Variant(
        "Flat, PPO", "Levels", "Hierarchy", levels=1, training={"algorithm": "ppo"}
    ),
    "flat-a2c": Variant(
        "Flat, A2C", "Levels", "Hierarchy", levels=1, training={"algorithm": "a2c"}
    ),
    "no-demonstrations": Variant("No demonstrations", "Priors", "Cloning", demonstrations=False),
    "no-videos": Variant("No video pre-training", "Priors", "Video", videos=False),
    "no-text": Variant("No text alignment", "Priors", "Text"),
    "no-correction": Variant(
        "No off-policy correction",
        "Mechanisms",
        "Correction",
        training={"without": ["correction"]},
    ),
    "fixed-options": Variant(
        "Fixed option lengths",
        "Mechanisms",
        "Termination",
        training={"option_steps": OPTION_STEPS},
    ),
    "no-curiosity": Variant(
        "No curiosity", "Mechanisms", "Curiosity", training={"without": ["curiosity"]}
    ),
}


@dataclass(frozen=True)
class Goal:
    """A rewarded task, perhaps cut short. It is written TASK[:MILESTONE][@STEPS]."""

    task: str
    until: str = ""
    episode_steps: int | None = None

    @classmethod
    def read(cls, text: str) -> "Goal":
        if (parts := _GOAL.fullmatch(text.strip())) is None:
            raise UserError(
                f"Cannot read {text[:60]!r} as a task. Write Treechop, Treechop:log:16, or "
                "ObtainIronIngot:stone_pickaxe@4000 for episodes of 4,000 steps."
            )
        task = playable_task(parts[1], "voxel")
        milestone, steps = (parts[2] or "").lower(), int(parts[3]) if parts[3] else None
        until(task, milestone, steps)
        return cls(task.name, milestone, steps)

    def __str__(self) -> str:
        cuts = ((":", self.until), ("@", self.episode_steps))
        return self.task + "".join(f"{mark}{cut}" for mark, cut in cuts if cut)

    @property
    def spec(self) -> TaskSpec:
        return until(playable_task(self.task, "voxel"), self.until, self.episode_steps)

    @property
    def title(self) -> str:
        item, _, count = self.until.replace("_", " ").partition(":")
        reach = f"{count} of {item}" if count else item
        return f"{self.task} as far as {reach}" if reach else self.task


@dataclass(frozen=True)
class Plan:
    tasks: list[str] = field(
        default_factory=lambda: ["Treechop", "ObtainIronIngot:stone_pickaxe@4000"]
    )
    variants: list[str] = field(default_factory=lambda: list(VARIANTS))
    seeds: str = "0-2"  # of cloning and training
    steps: int = 200_000  # of each cell
    unseen: str = "940001-940020"  # the worlds in which every cell is judged
    videos: str = ""  # the policy whose labelled videos come before the demonstrations
    episodes: int = 60  # these four are cloning's
    practice: int | None = None
    epochs: float = 6.0
    preset: str = "cpu"
    # Runs are shared only between plans that agree in these.
    edition: int = 0
    latest_label: int = 0  # of the videos
    voxel_version: int = VOXEL_VERSION

    @property
    def goals(self) -> list[Goal]:
        return list(dict.fromkeys(map(Goal.read, self.tasks)))

    def why_not(self, variant: str) -> str:
        """Why that cell would be the full agent over again, if it would."""
        if variant == "no-text":
            return (
                "Text alignment changes no weight that plays. It steers the planner only when "
                "a phrase is given, and these tasks give none."
            )
        if variant == "no-videos" and not self.videos:
            return "No videos were named (--videos), so the full agent had none either."
        return ""
