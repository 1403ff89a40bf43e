"""A furnace burns fuel to smelt one item every ten seconds, watched or not."""

from worlds.voxel.inventory import poured
from worlds.voxel.items import Stack
from worlds.voxel.recipes import BURN_STEPS, SMELTING, made_from

SMELT_STEPS = 200
INPUT, FUEL, OUTPUT = range(3)


class Furnace:
    def __init__(self) -> None:
        self.slots = [Stack()] * 3
        self.fire = 0  # steps that the burning fuel will last
        self.cooked = 0  # steps spent on the present item

    @property
    def progress(self) -> float:
        return self.cooked / SMELT_STEPS

    def step(self) -> None:
        slots = self.slots
        output, spilled = poured(made_from([slots[INPUT]], 1, SMELTING), slots[OUTPUT], 1)
        has_work = output != slots[OUTPUT] and not spilled.amount
        if has_work and not self.fire and slots[FUEL].item in BURN_STEPS:
            self.fire, slots[FUEL] = BURN_STEPS[slots[FUEL].item], slots[FUEL].changed_by(-1)
        self.cooked = self.cooked + 1 if has_work and self.fire else 0
        self.fire = max(self.fire - 1, 0)
        if self.cooked == SMELT_STEPS:
            self.cooked, slots[INPUT], slots[OUTPUT] = 0, slots[INPUT].changed_by(-1), output
