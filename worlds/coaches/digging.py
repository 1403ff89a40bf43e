"""Mining without a map: a shaft straight down, a level tunnel, and any ore that comes into view."""

import math

import numpy as np

from worlds.actions import Action, Key
from worlds.coaches.coach import SWEEP, Coach
from worlds.coaches.treechop import STOOP
from worlds.teachers.steering import angles_to, sidestep
from worlds.voxel.blocks import SOLID, Block
from worlds.voxel.grid import HEIGHT, SIZE, Point, cast_ray

_NEAR = 2  # columns, within which ore is noticed
_AROUND = np.array(list(np.ndindex(2 * _NEAR + 1, 4, 2 * _NEAR + 1))) - (_NEAR, 1, _NEAR)
_FACES = 0.49 * np.vstack([np.eye(3), -np.eye(3)])
_FIELD = (30.0, 48.0)  # degrees up or down, and to either side


def dig_down(coach: Coach) -> Action:
    """Feet that rest on the lip of the shaft are shuffled into it."""
    body = coach.world.body
    x, y, z = body.feet
    keys = int(Key.ATTACK) * (body.pitch > 70)
    if body.pitch > 80 and body.on_ground and not SOLID[coach.block((x, y - 1, z))]:
        keys |= sidestep(body, x + 0.5 - body.vx, z + 0.5 - body.vz)
    return coach.look(100.0, keys=keys)


def tunnel(coach: Coach) -> Action:
    """Press on against the rock. It turns only if a shoulder is caught on what it cannot hit."""
    body = coach.world.body
    if abs(body.pitch - STOOP) > 15:
        return coach.look(STOOP)
    hit = coach.pointed_at()
    caught = coach.stuck > 2 and (not hit.found or hit.block[1] < body.feet[1])
    return coach.sweep(STOOP, SWEEP * caught, Key.FORWARD | Key.ATTACK)


def mine(coach: Coach, ore: Block) -> Action:
    if (spot := ore_in_view(coach, ore)) is None:
        return coach.look(STOOP)
    down, turn = angles_to(coach.world.body, spot)
    if coach.block(coach.pointed_at().block) == ore and math.hypot(down, turn) < 12:
        return Action(int(Key.ATTACK))
    return coach.look(coach.world.body.pitch + down, turn, Key.ATTACK)


def ore_in_view(coach: Coach, ore: Block) -> Point | None:
    """The middle of the nearby face that is closest to the crosshair."""
    body, blocks = coach.world.body, coach.world.grid.blocks
    cells = _AROUND + body.feet
    x, y, z = cells.T
    found = blocks[(x % SIZE * SIZE + z % SIZE) * HEIGHT + y.clip(0, HEIGHT - 1)] == ore
    seen: list[tuple[float, Point]] = []
    for spot in (cells[found, None] + 0.5 + _FACES).reshape(-1, 3).tolist():
        down, turn = angles_to(body, spot)
        if abs(down) < _FIELD[0] and abs(turn) < _FIELD[1]:
            ray = (spot[0] - body.x, spot[1] - body.eye[1], spot[2] - body.z)
            hit = cast_ray(blocks, body.eye, ray, 1.0, SOLID)
            if hit.distance > 0.9 and coach.block(hit.block) == ore:
                seen.append((math.hypot(down, turn), tuple(spot)))
    if seen:
        return min(seen)[1]
    hit = coach.pointed_at()
    if coach.block(hit.block) != ore or not hit.found:
        return None
    x, y, z = (at + hit.distance * way for at, way in zip(body.eye, body.gaze, strict=True))
    return x, y, z
