"""The player's 36 slots, of which the first nine are the hotbar."""

from collections import Counter
from collections.abc import Iterable

from worlds.voxel.items import ITEMS, Stack

HOTBAR = 9
SLOTS = 36


class Inventory:
    def __init__(self, stacks: Iterable[Stack] = ()) -> None:
        self.slots = [*stacks, *[Stack()] * SLOTS][:SLOTS]
        self.selected = 0

    @property
    def held(self) -> Stack:
        return self.slots[self.selected]

    @held.setter
    def held(self, stack: Stack) -> None:
        self.slots[self.selected] = stack

    def counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for item, amount in self.slots:
            if amount:
                counts[item] += amount
        return counts

    def room_for(self, item: str) -> int:
        return sum(ITEMS[item].most - each.amount for each in self.slots if each.item in (item, ""))

    def add(self, stack: Stack, among: range = range(SLOTS)) -> Stack:
        """Top up stacks of its kind, then fill empty slots. Gives back what did not fit."""
        for wanted in (stack.item, ""):
            for index in among:
                if stack.amount and self.slots[index].item == wanted:
                    self.slots[index], stack = poured(stack, self.slots[index], stack.amount)
        return stack

    def take_one(self, item: str) -> None:
        index = [stack.item for stack in self.slots].index(item)
        self.slots[index] = self.slots[index].changed_by(-1)


def poured(source: Stack, target: Stack, most: int) -> tuple[Stack, Stack]:
    """The target and the source, after moving up to `most` if they are of one kind."""
    if not source.amount or target.item not in (source.item, ""):
        return target, source
    moved = min(most, source.amount, ITEMS[source.item].most - target.amount)
    return Stack(source.item, target.amount).changed_by(moved), source.changed_by(-moved)
