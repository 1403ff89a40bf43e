"""Turns "go there" and "look there" into the keys and mouse moves of a person."""

import math

from worlds.actions import Action, Key
from worlds.voxel.blocks import SOLID
from worlds.voxel.body import Body
from worlds.voxel.grid import Point, block_and_light
from worlds.voxel.world import VoxelWorld

MAX_TURN = 10.0  # degrees a step: the widest move that the agent's mouse has
_EASE = 0.3  # share of the remaining angle that is turned in a step
_STILL = 0.3  # smaller moves are not made


def bearing(body: Body, x: float, z: float) -> float:
    """Degrees to turn right, -180..180, to face this spot."""
    return (math.degrees(math.atan2(body.x - x, z - body.z)) - body.yaw + 180) % 360 - 180


def angles_to(body: Body, point: Point) -> tuple[float, float]:
    """Degrees down and to the right that would put the crosshair on this point."""
    x, y, z = point
    flat = math.hypot(x - body.x, z - body.z)
    pitch = math.degrees(math.atan2(body.eye[1] - y, flat))
    return pitch - body.pitch, bearing(body, x, z) if flat > 0.2 else 0.0


def mouse(angle: float, ease: float = _EASE) -> float:
    """One step's share of a turn."""
    move = min(max(ease * angle, -MAX_TURN), MAX_TURN)
    return move if abs(move) > _STILL else 0.0


def sidestep(body: Body, x: float, z: float) -> int:
    """The keys that move towards this spot without turning."""
    angle = math.radians(bearing(body, x, z))
    ahead, aside = math.cos(angle), math.sin(angle)
    keys = (Key.FORWARD if ahead > 0 else Key.BACK) * (abs(ahead) > 0.38)
    return keys | (Key.RIGHT if aside > 0 else Key.LEFT) * (abs(aside) > 0.38)


def walk(world: VoxelWorld, turn: float, pitch: float, sprint: bool) -> Action:
    """Head `turn` degrees to the right with the eyes at `pitch`, jumping up any rise."""
    body = world.body
    keys = 0
    if abs(turn) < 65:
        keys |= Key.FORWARD | (Key.SPRINT if sprint and abs(turn) < 30 else 0)
        if body.blocked or _step_ahead(world):
            keys |= Key.JUMP
    if body.in_water:
        keys |= Key.JUMP
    return Action(int(keys), mouse((pitch - body.pitch) / 2), mouse(turn))


def _step_ahead(world: VoxelWorld) -> bool:
    body = world.body
    yaw = math.radians(body.yaw)
    for ahead in (0.7, 1.4):
        x, z = body.x - ahead * math.sin(yaw), body.z + ahead * math.cos(yaw)
        if SOLID[block_and_light(world.grid, x, body.y + 0.1, z)[0]]:
            return True
    return False
