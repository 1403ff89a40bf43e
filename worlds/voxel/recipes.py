"""What can be crafted and smelted, in the order of the recipe book."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from worlds.voxel.items import LOGS, PLANKS, Stack

Ingredient = tuple[str, ...]  # any one of these items; none for an empty cell


@dataclass(frozen=True, eq=False)
class Recipe:
    result: Stack
    rows: tuple[tuple[Ingredient, ...], ...]

    @property
    def side(self) -> int:
        """Of the smallest grid that holds it."""
        return max(len(self.rows), len(self.rows[0]))

    def layout(self, side: int, stock: Counter[str]) -> dict[int, str] | None:
        """The item for each cell of a grid, if the stock has enough."""
        left, cells = stock.copy(), {}
        for row, ingredients in enumerate(self.rows):
            for column, ingredient in enumerate(ingredients):
                if ingredient:
                    item = max(ingredient, key=stock.__getitem__)
                    item = item if left[item] else max(ingredient, key=left.__getitem__)
                    if not left[item]:
                        return None
                    left[item] -= 1
                    cells[row * side + column] = item
        return cells

    def matches(self, rows: list[list[str]]) -> bool:
        if (len(rows), len(rows[0])) != (len(self.rows), len(self.rows[0])):
            return False
        return all(
            item in (ingredient or ("",))
            for items, ingredients in zip(rows, self.rows, strict=True)
            for item, ingredient in zip(items, ingredients, strict=True)
        )


def _shaped(item: str, amount: int, shape: str, **legend: Ingredient) -> Recipe:
    legend = {"s": ("stick",), "p": PLANKS, ".": ()} | legend
    rows = tuple(tuple(legend[letter] for letter in row) for row in shape.split())
    return Recipe(Stack(item, amount), rows)


_TOOLS = {"pickaxe": "mmm .s. .s.", "axe": "mm ms .s", "shovel": "m s s"}
_HEADS = {
    "wooden": PLANKS,
    "stone": ("cobblestone",),
    "iron": ("iron_ingot",),
    "diamond": ("diamond",),
}
CRAFTING = (
    *(_shaped(planks, 4, "m", m=(log,)) for log, planks in zip(LOGS, PLANKS, strict=True)),
    _shaped("stick", 4, "p p"),
    _shaped("crafting_table", 1, "pp pp"),
    _shaped("torch", 4, "m s", m=("coal", "charcoal")),
    _shaped("sandstone", 1, "mm mm", m=("sand",)),
    _shaped("furnace", 1, "mmm m.m mmm", m=("cobblestone",)),
    *(
        _shaped(f"{material}_{tool}", 1, shape, m=head)
        for tool, shape in _TOOLS.items()
        for material, head in _HEADS.items()
    ),
    _shaped("bucket", 1, "m.m .m.", m=("iron_ingot",)),
    _shaped("oak_fence", 3, "msm msm", m=("oak_planks",)),
    _shaped("oak_fence_gate", 1, "sms sms", m=("oak_planks",)),
)
SMELTING = (
    _shaped("iron_ingot", 1, "m", m=("iron_ore",)),
    _shaped("charcoal", 1, "m", m=LOGS),
    _shaped("stone", 1, "m", m=("cobblestone",)),
    _shaped("smooth_sandstone", 1, "m", m=("sandstone",)),
)
BURN_STEPS = {"coal": 1600, "charcoal": 1600, "stick": 100} | dict.fromkeys(LOGS + PLANKS, 300)


def made_from(grid: Sequence[Stack], side: int, recipes: Sequence[Recipe]) -> Stack:
    """What a square grid makes, wherever the shape lies in it and whichever way it faces."""
    used = [divmod(cell, side) for cell, stack in enumerate(grid) if stack.amount]
    if not used:
        return Stack()
    rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*used, strict=True))
    shape = [[grid[row * side + column].item for column in columns] for row in rows]
    mirrored = [row[::-1] for row in shape]
    found = (recipe for recipe in recipes if recipe.matches(shape) or recipe.matches(mirrored))
    return next((recipe.result for recipe in found), Stack())
