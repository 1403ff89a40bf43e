"""The player's body: looking, walking, jumping and swimming. Units are blocks, steps, degrees."""

import math
from typing import NamedTuple

import numpy as np

from worlds.actions import Key
from worlds.voxel.blocks import STANDING_HEIGHT, WET
from worlds.voxel.compiling import brief_kernel, inline
from worlds.voxel.grid import cell, cell_at

HALF_WIDTH = 0.3
TALL = 1.8
EYE = 1.62
_SKIN = 1e-6  # kept between the body and a block, so that rounding never puts it inside

GRAVITY = 0.08
JUMP_SPEED = 0.42
SPRINT_JUMP_BOOST = 0.2
TOP_SPEED = 0.95  # under a block a step, so that nothing is passed through


class Footing(NamedTuple):
    push: float  # speed gained in a step with a key held
    kept: float  # share of the speed that is left after a step


GROUND = Footing(0.098, 0.546)
AIR = Footing(0.02, 0.91)
WATER = Footing(0.02, 0.8)


class Body(NamedTuple):
    x: float  # the middle of the soles
    y: float
    z: float
    yaw: float = 0.0  # 0 faces south, 90 west
    pitch: float = 0.0  # 90 is straight down
    vx: float = 0.0
    vy: float = 0.0
    vz: float = 0.0
    on_ground: bool = False
    in_water: bool = False
    blocked: bool = False  # ran into a wall in the last step

    @property
    def eye(self) -> tuple[float, float, float]:
        return self.x, self.y + EYE, self.z

    @property
    def gaze(self) -> tuple[float, float, float]:
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch)
        return -math.sin(yaw) * math.cos(pitch), -math.sin(pitch), math.cos(yaw) * math.cos(pitch)

    @property
    def feet(self) -> tuple[int, int, int]:
        """The cell that they are in. On a fence, it is the one above."""
        return math.floor(self.x), math.floor(self.y + 0.5), math.floor(self.z)

    def overlaps(self, x: int, y: int, z: int, height: float = 1.0) -> bool:
        beside = max(abs(x + 0.5 - self.x), abs(z + 0.5 - self.z)) < 0.5 + HALF_WIDTH
        return beside and self.y - height < y < self.y + TALL


@inline
def obstacle_top(blocks: np.ndarray, x: float, y: float, z: float, tall: float) -> float:
    """The top of the highest thing that a body standing here would be inside of, or 0."""
    highest = 0.0
    for bx in range(math.floor(x - HALF_WIDTH), math.floor(x + HALF_WIDTH) + 1):
        for bz in range(math.floor(z - HALF_WIDTH), math.floor(z + HALF_WIDTH) + 1):
            for by in range(math.floor(y - 0.5), math.floor(y + tall) + 1):
                height = STANDING_HEIGHT[blocks[cell(bx, by, bz)]]
                if height and by + height > y:
                    highest = max(highest, by + height)
    return highest


@inline
def _collides(blocks: np.ndarray, x: float, y: float, z: float) -> bool:
    return obstacle_top(blocks, x, y, z, TALL) > 0


@inline
def _against_wall(position: float, speed: float) -> float:
    if speed > 0:
        return math.floor(position + speed + HALF_WIDTH) - HALF_WIDTH - _SKIN
    return math.floor(position + speed - HALF_WIDTH) + 1 + HALF_WIDTH + _SKIN


@inline
def _held(keys: int, key: Key) -> int:
    return int(keys & key.value != 0)


@inline
def _velocity(
    body: Body, keys: int, yaw: float, footing: Footing, in_water: bool
) -> tuple[float, float, float]:
    """The body's velocity once the keys have pushed on it."""
    ahead = _held(keys, Key.FORWARD) - _held(keys, Key.BACK)
    aside = _held(keys, Key.RIGHT) - _held(keys, Key.LEFT)
    sneaking = _held(keys, Key.SNEAK)
    sprinting = _held(keys, Key.SPRINT) and ahead > 0 and not sneaking
    push = footing.push * (0.3 if sneaking else 1.3 if sprinting else 1.0)
    if ahead and aside:
        push *= math.sqrt(0.5)
    forward, sideways, vy = ahead * push, aside * push, body.vy
    if _held(keys, Key.JUMP):
        if in_water:
            vy = 0.3 if body.blocked else vy + 0.04  # pushing against a bank climbs it
        elif body.on_ground:
            vy = JUMP_SPEED
            forward += SPRINT_JUMP_BOOST if sprinting else 0.0
    sin, cos = math.sin(math.radians(yaw)), math.cos(math.radians(yaw))
    return body.vx - sin * forward - cos * sideways, vy, body.vz + cos * forward - sin * sideways


@brief_kernel
def move(blocks: np.ndarray, body: Body, keys: int, pitch_by: float, yaw_by: float) -> Body:
    """The body one step later."""
    yaw = (body.yaw + yaw_by) % 360
    pitch = min(max(body.pitch + pitch_by, -90.0), 90.0)
    x, y, z = body.x, body.y, body.z
    in_water = bool(WET[blocks[cell_at(x, y + 0.3, z)]])
    footing = WATER if in_water else GROUND if body.on_ground else AIR
    vx, vy, vz = _velocity(body, keys, yaw, footing, in_water)

    on_ground = False
    top = obstacle_top(blocks, x, y + vy, z, TALL)
    if top > 0:
        on_ground = vy < 0
        y = top if on_ground else math.floor(y + vy + TALL) - TALL - _SKIN
        vy = 0.0
    else:
        y += vy

    careful = on_ground and _held(keys, Key.SNEAK)  # sneaking never steps off an edge
    blocked = False
    if _collides(blocks, x + vx, y, z):
        x, vx, blocked = _against_wall(x, vx), 0.0, True
    elif not careful or _collides(blocks, x + vx, y - 0.5, z):
        x += vx
    if _collides(blocks, x, y, z + vz):
        z, vz, blocked = _against_wall(z, vz), 0.0, True
    elif not careful or _collides(blocks, x, y - 0.5, z + vz):
        z += vz

    vy = vy * WATER.kept - 0.02 if in_water else max((vy - GRAVITY) * 0.98, -TOP_SPEED)
    vx, vz = vx * footing.kept, vz * footing.kept
    return Body(x, y, z, yaw, pitch, vx, vy, vz, on_ground, in_water, blocked)
