"""The count of world steps that a policy has learned from. Loads no torch."""

from dataclasses import dataclass

from worlds.errors import UserError

MAX_WORLD_STEPS = 8_000_000  # MineRL's limit, for a policy and all its ancestors together


@dataclass
class Budget:
    steps: int  # of this run
    inherited: int = 0  # the parent's `Manifest.world_steps`
    spent: int = 0

    def __post_init__(self) -> None:
        room = MAX_WORLD_STEPS - self.inherited
        if room <= 0:
            raise UserError(f"That policy has used all of its {MAX_WORLD_STEPS:,} world steps.")
        if not 0 < self.steps <= room:
            used = f" Its parent has used {self.inherited:,} of {MAX_WORLD_STEPS:,}."
            raise UserError(f"Train for 1 to {room:,} steps.{used if self.inherited else ''}")

    @property
    def left(self) -> int:
        return self.steps - self.spent

    @property
    def share(self) -> float:
        return self.spent / self.steps

    @property
    def lifetime(self) -> int:
        return self.inherited + self.spent

    def allowances(self, seats: int, most: int) -> list[int]:
        """The steps that each seat may play next. Together they never pass what is left."""
        return [min(most, (self.left + seat) // seats) for seat in range(seats)]
