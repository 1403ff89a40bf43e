"""What can be carried, under Minecraft's names, and what tools do to blocks."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from worlds.voxel.art.nature import WOODS
from worlds.voxel.art.sprites import DYES, MATERIALS
from worlds.voxel.blocks import KINDS, Block


class Stack(NamedTuple):
    item: str = ""
    amount: int = 0

    def changed_by(self, amount: int) -> "Stack":
        return Stack(self.item, self.amount + amount) if self.amount + amount else Stack()


@dataclass(frozen=True)
class Item:
    block: Block | None = None  # what it is put down as
    most: int = 64  # in a stack
    tool: str = ""
    tier: int = 0  # wood is 1, diamond 4


LOGS = tuple(f"{wood}_log" for wood in WOODS)
PLANKS = tuple(f"{wood}_planks" for wood in WOODS)
_OWN_DROP = [block for block, kind in KINDS.items() if kind.drop is None]
_LOOSE = ("stick", "coal", "charcoal", "iron_ingot", "diamond", "carrot", "wheat", "wheat_seeds")

ITEMS = {
    **{
        block.name.lower(): Item(block)
        for block in (*_OWN_DROP, Block.STONE, Block.GRASS_BLOCK, Block.GLASS_PANE, Block.OAK_FENCE)
    },
    "oak_fence_gate": Item(Block.GATE_X),
    "bucket": Item(most=1),
    "water_bucket": Item(most=1),
    **{name: Item() for name in (*_LOOSE, *(f"{colour}_dye" for colour in DYES))},
    **{
        f"{material}_{tool}": Item(most=1, tool=tool, tier=tier)
        for tier, material in enumerate(MATERIALS, 1)
        for tool in ("pickaxe", "axe", "shovel")
    },
}
ITEM_NAMES = tuple(sorted(ITEMS))
_HAND = Item()


def _tier_against(block: Block, held: str) -> int:
    item = ITEMS.get(held, _HAND)
    return item.tier if item.tool == KINDS[block].tool else 0


def break_steps(block: Block, held: str) -> float:
    """Minecraft's rule: the right tool is 2 to 8 times as fast, and too weak a one is slow."""
    kind, tier = KINDS[block], _tier_against(block, held)
    steps = kind.hardness * (30 if tier >= kind.tier else 100) / max(2 * tier, 1)
    return max(math.ceil(round(steps, 6)), 1) if math.isfinite(steps) else steps


def drop_of(block: Block, held: str) -> str:
    """The item that breaking it leaves, or nothing."""
    kind = KINDS[block]
    if _tier_against(block, held) < kind.tier:
        return ""
    return block.name.lower() if kind.drop is None else kind.drop
