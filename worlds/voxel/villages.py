"""A village on level ground: a crossroads and a well, with houses, fields and lamps along it."""

from dataclasses import dataclass

import numpy as np

from worlds.voxel.blocks import Block
from worlds.voxel.grid import SIZE, Position

MIDDLE = SIZE // 2
RADIUS = 27  # of the level ground
_ROAD = 23  # blocks from the middle to each end
_TALL = 10
_UNTOUCHED = 255
# The middle of each plot's front edge, on the south side of a road that runs from west to east,
# and the quarter turns that take it to its place.
_PLOTS = [(x, turns) for turns in range(4) for x in ((-18, 18) if turns % 2 else (-18, -8, 8, 18))]


@dataclass(frozen=True)
class Architecture:
    post: Block
    wall: Block
    base: Block
    roof: Block
    flat_roofs: bool = False
    road: Block = Block.PATH


ARCHITECTURES = {
    "plains": Architecture(Block.OAK_LOG, Block.COBBLESTONE, Block.COBBLESTONE, Block.OAK_PLANKS),
    "desert": Architecture(
        Block.SMOOTH_SANDSTONE,
        Block.SANDSTONE,
        Block.TERRACOTTA,
        Block.SMOOTH_SANDSTONE,
        True,
        Block.GRAVEL,
    ),
    "savanna": Architecture(
        Block.ACACIA_LOG, Block.TERRACOTTA, Block.ACACIA_LOG, Block.ACACIA_PLANKS
    ),
    "taiga": Architecture(
        Block.SPRUCE_LOG, Block.COBBLESTONE, Block.SPRUCE_LOG, Block.SPRUCE_PLANKS
    ),
    "snowy": Architecture(
        Block.SPRUCE_LOG, Block.SNOW_BLOCK, Block.PACKED_ICE, Block.SPRUCE_PLANKS
    ),
}


@dataclass(frozen=True)
class Village:
    architecture: Architecture
    ground: int  # the y of the top of the soil
    houses: np.ndarray  # [n, 2], x and z of every column with a house's floor
    cells: frozenset[Position]  # what belongs to the villagers

    def distance_to_house(self, columns: np.ndarray) -> np.ndarray:
        """From each of these [n, 2] to the nearest, counting a diagonal block as one."""
        distances: np.ndarray = np.abs(columns[:, None] - self.houses).max(axis=-1).min(axis=-1)
        return distances


def build_village(
    blocks: np.ndarray, ground: int, architecture: Architecture, rng: np.random.Generator
) -> Village:
    """Build into blocks [x, z, y], whose ground is level around the middle."""
    reach = np.s_[MIDDLE - RADIUS : MIDDLE + RADIUS + 1]
    site = blocks[reach, reach, ground : ground + _TALL]
    plan = np.full(site.shape, _UNTOUCHED, np.uint8)
    floors = np.zeros(site.shape[:2], bool)
    uses = rng.permutation(["house"] * 7 + ["field"] * 2 + ["green"] * 3)
    for (x, turns), use in zip(_PLOTS, uses, strict=True):
        plot = np.s_[RADIUS + x - 4 : RADIUS + x + 5, RADIUS + 2 : RADIUS + 11]
        if use == "house":
            _house(np.rot90(plan, turns)[plot], np.rot90(floors, turns)[plot], architecture, rng)
        elif use == "field":
            _field(np.rot90(plan, turns)[plot], architecture)
    _well(plan[RADIUS - 1 : RADIUS + 2, RADIUS - 1 : RADIUS + 2], architecture)
    for turns in range(4):
        lamp = np.rot90(plan, turns)[RADIUS + 13, RADIUS - 2]
        lamp[1:5] = Block.OAK_FENCE, Block.OAK_FENCE, architecture.post, Block.LANTERN
        np.rot90(site, turns)[RADIUS : RADIUS + _ROAD, RADIUS - 1 : RADIUS + 2, 0] = (
            architecture.road
        )
    site[RADIUS - 3 : RADIUS + 4, RADIUS - 3 : RADIUS + 4, 0] = architecture.road
    np.copyto(site, plan, where=plan != _UNTOUCHED)

    corner = (MIDDLE - RADIUS, MIDDLE - RADIUS, ground)
    built = np.argwhere((plan != _UNTOUCHED) & (plan != Block.AIR)) + corner
    cells = frozenset((x, y, z) for x, z, y in built.tolist())
    return Village(architecture, ground, np.argwhere(floors) + corner[:2], cells)


def _house(
    plot: np.ndarray, floors: np.ndarray, style: Architecture, rng: np.random.Generator
) -> None:
    """On a plot [9, 9, y] whose road lies before z = 0."""
    half, deep = int(rng.choice((2, 3))), int(rng.choice((5, 7)))
    across, along = np.s_[4 - half : 5 + half], np.s_[1 : 1 + deep]
    house, floors[across, along] = plot[across, along], True
    house[:, :, :2], house[:, :, 2:4] = style.base, style.wall
    house[:: 2 * half, :: deep - 1, 1:4] = style.post
    house[1:-1, 1:-1, 0], house[1:-1, 1:-1, 1:4] = style.roof, Block.AIR
    house[:: 2 * half, deep // 2, 2] = house[half, -1, 2] = Block.GLASS_PANE
    house[half, 0, 1:3] = Block.AIR
    house[1, -2, 1], house[-2, -2, 1] = Block.TORCH, Block.HAY_BLOCK
    plot[4, 0, 0], plot[3, 0, 1] = (
        style.road,
        rng.choice((Block.TORCH, Block.FLOWER_POT, Block.POPPY)),
    )
    house[:, :, 4] = style.roof if style.flat_roofs else style.wall
    if style.flat_roofs:
        house[::2, :: deep - 1, 5] = house[:: 2 * half, ::2, 5] = style.wall
        return
    for rise in range(half + 2):
        inset = np.s_[3 - half + rise : 6 + half - rise]
        plot[inset, along, 4 + rise] = style.wall
        plot[[inset.start, inset.stop - 1], : deep + 2, 4 + rise] = style.roof


def _field(plot: np.ndarray, style: Architecture) -> None:
    plot[1:8, 1:7, 0] = style.post
    plot[2:7, 2:6, 0], plot[2:7, 2:6, 1] = Block.FARMLAND, Block.WHEAT_CROP
    plot[4, 2:6, 0], plot[4, 2:6, 1] = Block.WATER, Block.AIR


def _well(plot: np.ndarray, style: Architecture) -> None:
    plot[:, :, :2] = style.wall
    plot[1, 1, 1] = Block.WATER
    plot[::2, ::2, 2:4] = Block.OAK_FENCE
    plot[:, :, 4] = style.roof
