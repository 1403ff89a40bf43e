"""Animals, villagers and dropped items: one table, moved by one kernel."""

import math
from enum import IntEnum
from typing import Any

import numpy as np

from worlds.voxel.blocks import OBSTACLE, WET
from worlds.voxel.body import GRAVITY, HALF_WIDTH, JUMP_SPEED, TOP_SPEED, obstacle_top
from worlds.voxel.compiling import brief_kernel, inline
from worlds.voxel.grid import Point, cell_at, wrapped
from worlds.voxel.routes import UNREACHED, waypoint


class Species(IntEnum):
    NONE = 0  # a free row
    CHICKEN = 1
    COW = 2
    PIG = 3
    SHEEP = 4
    VILLAGER = 5
    ITEM = 6


ANIMALS = (Species.CHICKEN, Species.COW, Species.PIG, Species.SHEEP)
FOODS = {
    "wheat_seeds": (Species.CHICKEN,),
    "wheat": (Species.COW, Species.SHEEP),
    "carrot": (Species.PIG,),
}
HEALTH = (0, 4, 10, 10, 8, 20, 0)  # by species, in half hearts
HEIGHTS = np.array([0.0, 0.8, 1.4, 0.95, 1.3, 1.9, 0.3])
TEMPTED_WITHIN = 10.0  # blocks
HURT_STEPS = 10
ITEM_LIFE = 6_000  # steps
CAPACITY = 128

ENTITY = np.dtype(
    [
        *((name, np.float64) for name in ("x", "y", "z", "vy", "home_x", "home_z")),
        *((name, np.float64) for name in ("yaw", "speed", "stride")),  # radians, a step, blocks
        *((name, np.int64) for name in ("species", "health", "hurt", "luck")),
        ("timer", np.int64),  # steps until a creature changes its mind, or an item is gone
        *((name, np.int64) for name in ("item", "amount", "pickup_wait")),
    ]
)
Entity = Any  # one row of ENTITY

_ACTIVE_WITHIN = 52.0  # blocks from the player; further off, time stands still
_STROLL, _TROT, _BOLT = 0.05, 0.15, 0.22  # blocks a step
_RANGE = 9.0  # from home, past which a stroll heads back
_CONTENT_WITHIN = 1.9  # of the food
_PICKUP = 1.5
_ELBOW_ROOM = 0.7


@inline
def _chance(entity: Entity) -> float:
    """Each creature has its own dice, so what one does never shifts the luck of another."""
    entity["luck"] = (entity["luck"] * 48_271) % 2_147_483_647
    return float(entity["luck"] / 2_147_483_647)


@inline
def _stroll(entity: Entity, blocks: np.ndarray) -> None:
    entity["timer"] -= 1
    if entity["timer"] <= 0:
        resting = entity["speed"] > 0 or _chance(entity) < 0.4
        entity["speed"], entity["timer"] = (
            0.0 if resting else _STROLL,
            40 + int(90 * _chance(entity)),
        )
        dx, dz = entity["home_x"] - entity["x"], entity["home_z"] - entity["z"]
        if not resting:
            strayed = math.hypot(dx, dz) > _RANGE
            entity["yaw"] = math.atan2(-dx, dz) if strayed else 2 * math.pi * _chance(entity)
    x = entity["x"] - 0.6 * math.sin(entity["yaw"])
    z = entity["z"] + 0.6 * math.cos(entity["yaw"])
    below, far_below = (
        blocks[cell_at(x, entity["y"] - 0.5, z)],
        blocks[cell_at(x, entity["y"] - 1.5, z)],
    )
    afloat = WET[blocks[cell_at(entity["x"], entity["y"] - 0.5, entity["z"])]]
    if (
        entity["vy"] == 0
        and not afloat
        and (WET[below] or not (OBSTACLE[below] or OBSTACLE[far_below]))
    ):
        entity["speed"] = 0.0


@inline
def _follow(entity: Entity, blocks: np.ndarray, costs: np.ndarray, dx: float, dz: float) -> None:
    """Make for the food, which is (dx, dz) away: round obstacles if there is a way."""
    near = math.hypot(dx, dz) < _CONTENT_WITHIN
    cost, x, _, z = waypoint(blocks, costs, (entity["x"], entity["y"], entity["z"]), 1)
    if cost != UNREACHED and cost > 4:
        dx, dz, near = x - entity["x"], z - entity["z"], False
    entity["yaw"], entity["speed"] = math.atan2(-dx, dz), 0.0 if near else _TROT
    entity["home_x"], entity["home_z"] = entity["x"], entity["z"]


@inline
def _shove(entity: Entity, entities: np.ndarray) -> tuple[float, float]:
    """The push of the creatures that crowd it."""
    push_x, push_z = 0.0, 0.0
    for other in entities:
        dx, dz = entity["x"] - other["x"], entity["z"] - other["z"]
        if other["health"] > 0 and 0 < dx * dx + dz * dz < _ELBOW_ROOM**2:
            gap = math.hypot(dx, dz)
            push_x, push_z = push_x + 0.02 * dx / gap, push_z + 0.02 * dz / gap
    return push_x, push_z


@inline
def _move(entity: Entity, blocks: np.ndarray, dx: float, dz: float) -> None:
    x, y, z, tall = entity["x"], entity["y"], entity["z"], HEIGHTS[entity["species"]]
    afloat = WET[blocks[cell_at(x, y + 0.4, z)]]
    vy = min(entity["vy"] + 0.03, 0.08) if afloat else max(entity["vy"] - GRAVITY, -TOP_SPEED)
    floor = obstacle_top(blocks, x, y + vy, z, tall)
    landed = floor > 0 and vy < 0
    y, vy = (min(floor, y), 0.0) if floor else (y + vy, vy)
    wall_x = obstacle_top(blocks, x + dx, y, z, tall) if dx else 0.0
    x += 0.0 if wall_x else dx
    wall_z = obstacle_top(blocks, x, y, z + dz, tall) if dz else 0.0
    z += 0.0 if wall_z else dz
    if (landed or afloat) and entity["speed"] and 0 < max(wall_x, wall_z) - y <= 1.01 + afloat:
        vy = JUMP_SPEED + GRAVITY
    entity["stride"] += math.hypot(x - entity["x"], z - entity["z"])
    entity["x"], entity["y"], entity["z"], entity["vy"] = x, y, z, vy


@brief_kernel
def update(
    entities: np.ndarray, blocks: np.ndarray, player: Point, tempted: int, costs: np.ndarray
) -> int:
    """Move everything one step. Returns the row of an item within the player's grasp, or -1.

    `tempted` has a bit for each species whose food is held; `costs` then lead to the player.
    """
    grasped = -1
    for row in range(len(entities)):
        entity = entities[row]
        if entity["species"] == Species.NONE.value:
            continue
        dx, dz = wrapped(player[0] - entity["x"]), wrapped(player[2] - entity["z"])
        distance, rise = math.sqrt(dx * dx + dz * dz), entity["y"] - player[1]
        if distance > _ACTIVE_WITHIN:
            continue
        push_x, push_z = 0.0, 0.0
        if entity["species"] == Species.ITEM.value:
            entity["timer"], entity["pickup_wait"] = entity["timer"] - 1, entity["pickup_wait"] - 1
            entity["speed"] *= 0.85 if entity["speed"] > 0.01 else 0.0
            if entity["timer"] <= 0:
                entity["species"] = Species.NONE.value
            elif entity["pickup_wait"] <= 0 and distance < _PICKUP and -1.2 < rise < 2.3:
                grasped, entity["pickup_wait"] = (
                    row,
                    2,
                )  # a full inventory leaves it, and others get a turn
        else:
            push_x, push_z = _shove(entity, entities)
            if entity["hurt"]:
                entity["hurt"], entity["timer"] = entity["hurt"] - 1, 0
                entity["yaw"], entity["speed"] = math.atan2(dx, -dz), _BOLT
            elif tempted >> entity["species"] & 1 and distance < TEMPTED_WITHIN:
                _follow(entity, blocks, costs, dx, dz)
                entity["timer"] = -1
            elif entity["timer"] < 0:  # the food has just been put away
                entity["speed"], entity["timer"] = 0.0, 60 + int(60 * _chance(entity))
            else:
                _stroll(entity, blocks)
        speed, yaw = entity["speed"], entity["yaw"]
        _move(entity, blocks, push_x - speed * math.sin(yaw), push_z + speed * math.cos(yaw))
    return grasped


@brief_kernel
def creature_along(entities: np.ndarray, eye: Point, gaze: Point, reach: float) -> int:
    """The row of the first creature that a line of sight meets within `reach`, or -1."""
    found = -1
    for row in range(len(entities)):
        entity = entities[row]
        if entity["health"] <= 0:
            continue
        half = HEIGHTS[entity["species"]] / 2
        middle = (
            wrapped(entity["x"] - eye[0]),
            entity["y"] + half - eye[1],
            wrapped(entity["z"] - eye[2]),
        )
        enters, leaves = 0.0, reach
        for axis in range(3):
            extent = half if axis == 1 else HALF_WIDTH + 0.1
            first, second = (
                (middle[axis] - extent) / gaze[axis],
                (middle[axis] + extent) / gaze[axis],
            )
            enters, leaves = max(enters, min(first, second)), min(leaves, max(first, second))
        if enters < leaves:
            found, reach = row, enters
    return found
