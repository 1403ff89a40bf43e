"""True things about what a voxel player sees, for networks to predict while they learn to act."""

from bisect import bisect
from enum import IntEnum

import numpy as np

from worlds.coaches.coach import Coach
from worlds.coaches.treechop import LEAF_BLOCKS, LOG_BLOCKS
from worlds.teachers.steering import bearing
from worlds.voxel.biomes import BIOMES
from worlds.voxel.blocks import SHAPE, TOUCHABLE, Block, Shape
from worlds.voxel.entities import ANIMALS, Species, creature_along
from worlds.voxel.game import Game
from worlds.voxel.grid import DAYLIGHT, cast_ray, on_map
from worlds.voxel.hands import CREATURE_REACH, REACH
from worlds.voxel.scenarios import SCENARIOS


class Aim(IntEnum):
    """What the crosshair is on."""

    NOTHING = 0
    TOP = 1
    SIDE = 2
    UNDERSIDE = 3
    PLANT = 4
    FRAME = 5


# What a gatherer has to tell apart. Anything else counts as 0.
_MATERIALS = {
    **dict.fromkeys(LOG_BLOCKS, 1),
    **dict.fromkeys(LEAF_BLOCKS, 2),
    Block.IRON_ORE: 3,
    Block.DIAMOND_ORE: 4,
    Block.BEDROCK: 5,
    Block.CRAFTING_TABLE: 6,
    Block.FURNACE: 7,
}
_TOOLS = ("crafting_table", "furnace", "wooden_pickaxe", "stone_pickaxe", "iron_pickaxe")
# How many values each fact has. The first is whether an attack might harm a village.
FACTS = {
    "harm": 2,
    "aim": len(Aim),
    "range": 16,
    "light": DAYLIGHT + 1,
    "biome": len(BIOMES),
    "landmark's side": 8,  # this and the next are 0 when none is in view
    "landmark's distance": 8,
    "animals at hand": 4,
    "material": 1 + max(_MATERIALS.values()),  # under the crosshair
    "tool": 1 + len(_TOOLS),  # in the hand
}
_SIDES = (-30, -17, -6, 6, 17, 30)  # degrees
_DISTANCES = (2.5, 4, 6, 10, 16, 24)  # blocks
_TURNS = (0.0, -10.0, 10.0)  # degrees: the mouse moves before the button acts


def facts_of(game: Game, lookout: Coach) -> tuple[int, ...]:
    """`lookout` is a coach of the task, who need not be playing."""
    world, body = game.world, game.world.body
    hit = cast_ray(world.grid.blocks, body.eye, body.gaze, REACH, TOUCHABLE)
    block, held = Block(world.landscape.block_at(hit.block)), world.inventory.held.item
    shape = SHAPE[block]
    face = (Aim.UNDERSIDE, Aim.SIDE, Aim.TOP)[hit.before[1] - hit.block[1] + 1] * hit.found
    aim = Aim.PLANT if shape == Shape.PLANT else Aim.FRAME if shape == Shape.FRAME else face
    village = world.land.village
    harm = village is not None and (
        (hit.found and on_map(hit.block) in village.cells) or _villager_near(game)
    )
    landmark = lookout.landmark()
    biomes = SCENARIOS[game.task.name].biomes
    return (
        harm,
        aim * hit.found,
        int(15 * hit.distance / REACH) if hit.found else 15,
        min(world.eye_light, DAYLIGHT),
        list(BIOMES).index(biomes[game.seed % len(biomes)]),
        1 + bisect(_SIDES, landmark.turn) if landmark else 0,
        1 + bisect(_DISTANCES, landmark.distance) if landmark else 0,
        min(_animals_at_hand(game), 3),
        _MATERIALS.get(block, 0),
        1 + _TOOLS.index(held) if held in _TOOLS else 0,
    )


def _animals_at_hand(game: Game) -> int:
    body, creatures = game.world.body, game.world.landscape.entities
    near = creatures[np.hypot(creatures["x"] - body.x, creatures["z"] - body.z) < 3]
    spots = near[["species", "x", "z"]].tolist()
    return sum(kind in ANIMALS and abs(bearing(body, x, z)) < 48 for kind, x, z in spots)


def _villager_near(game: Game) -> bool:
    body, creatures = game.world.body, game.world.landscape.entities
    for turn in _TURNS:
        gaze = body._replace(yaw=body.yaw + turn).gaze
        row = creature_along(creatures, body.eye, gaze, CREATURE_REACH + 0.3)
        if row >= 0 and creatures[row]["species"] == Species.VILLAGER:
            return True
    return False
