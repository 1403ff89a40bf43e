"""The moves that the building and mining teachers share: go there, aim, dig and put down.

A move is a generator of actions that reads the world afresh before each one, and returns whether it
got what it was after.
"""

import math
from collections.abc import Callable, Generator, Iterator
from itertools import product

import numpy as np

from worlds.actions import Action, Key
from worlds.teachers.steering import angles_to, bearing, mouse, sidestep, walk
from worlds.voxel.blocks import SHAPE, TOUCHABLE, YIELDING, Shape
from worlds.voxel.grid import Hit, Point, Position, cast_ray, nearest_offset
from worlds.voxel.hands import REACH
from worlds.voxel.routes import UNREACHED, costs_to, waypoint
from worlds.voxel.world import VoxelWorld

Move = Generator[Action, None, bool]
SIDES = ((0, -1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1), (0, 1, 0))
FURTHEST = 250  # the cost of a route
_SPREAD = sorted(product((0.0, -0.3, 0.3), repeat=3), key=lambda offset: math.hypot(*offset))
_LONGEST_AIM = 45  # steps
_LONGEST_DIG = 400
_PATIENCE = 60  # steps of a walk without getting nearer


def middle(cell: Position) -> Point:
    return cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5


def moved(cell: Position, by: Position) -> Position:
    return cell[0] + by[0], cell[1] + by[1], cell[2] + by[2]


class Pilot:
    """A teacher's body. `play` is its plan, and `act` takes the next action from that."""

    def __init__(self, world: VoxelWorld, rng: np.random.Generator, best: bool) -> None:
        self.world, self.rng, self.best = world, rng, best
        self.option = ""
        self.sprints = self.usually(0.55)
        self.deftness = 0.55 if best else rng.uniform(0.3, 0.55)  # of an aim, the share made a step
        self._plan = self.play()

    def play(self) -> Iterator[Action]:
        raise NotImplementedError

    def act(self) -> Action:
        if (action := next(self._plan, None)) is None:
            self.option, action = "finish", Action(int(Key.ESC))
        return action

    def usually(self, chance: float) -> bool:
        """Whether to do a thing well: always at its best, and otherwise by this chance."""
        return self.best or self.rng.random() < chance

    def block(self, cell: Position) -> int:
        return self.world.landscape.block_at(cell)

    def nearby(self, cell: Position) -> Position:
        """The cell as seen from here, which differs from its place on the map across a seam."""
        x, _, z = self.world.body.feet
        dx, dz = nearest_offset(np.array([cell[0] - x, cell[2] - z])).tolist()
        return x + int(dx), int(cell[1]), z + int(dz)

    def wait(self, steps: int) -> Iterator[Action]:
        for _ in range(steps):
            yield Action(int(Key.JUMP) * self.world.body.in_water)

    def tap(self, keys: int) -> Iterator[Action]:
        yield Action(int(keys))
        yield Action()

    def route(self, goals: np.ndarray, limit: int = FURTHEST) -> np.ndarray:
        return costs_to(self.world.grid.blocks, goals.reshape(-1, 3), limit)

    def follow(
        self, costs: np.ndarray, until: int = 0, pause: Callable[[], Action | None] = lambda: None
    ) -> Move:
        """Walk down a route until its cost is `until`, doing what `pause` gives instead, if any."""
        world, best, stale = self.world, UNREACHED, 0
        while stale < _PATIENCE:
            body = world.body
            cost, x, _, z = waypoint(world.grid.blocks, costs, body[:3], 1 if stale > 8 else 2)
            if cost <= until and (body.on_ground or body.in_water):
                return True
            if cost == UNREACHED and body.on_ground and (x, z) == middle(body.feet)[::2]:
                return False
            best, stale = (cost, 0) if cost < best else (best, stale + 1)
            if instead := pause():
                stale = 0
            yield instead or walk(world, bearing(body, x, z), 12, self.sprints and cost > 8)
        return False

    def go(self, goals: np.ndarray, limit: int = FURTHEST) -> Move:
        """Walk to the nearest of the cells [n, 3]."""
        for _ in range(3):
            if (yield from self.follow(self.route(goals, limit))):
                return True
        return False

    def settle(self, cell: Position) -> Iterator[Action]:
        """Shuffle to the middle of a cell that is within a step or two."""
        x, _, z = middle(cell)
        for _ in range(40):
            body = self.world.body
            gap = math.hypot(x - body.x - 1.2 * body.vx, z - body.z - 1.2 * body.vz)
            if gap < 0.12 and body.on_ground:
                return
            keys = sidestep(body, x, z) | (Key.SNEAK if gap < 0.4 else 0)
            yield Action(int(keys) if gap >= 0.12 else 0)

    def turn(self, point: Point, keys: int = 0) -> Action:
        pitch, yaw = angles_to(self.world.body, point)
        return Action(int(keys), mouse(pitch, self.deftness), mouse(yaw, self.deftness))

    def face(self, point: Point) -> Iterator[Action]:
        for _ in range(_LONGEST_AIM):
            if (action := self.turn(point)) == Action():
                return
            yield action

    def pointed_at(self, point: Point | None = None) -> Hit:
        """What the crosshair is on, or would be on if it were turned to a point."""
        body = self.world.body
        ray = body.gaze
        if point:
            (x, y, z), (from_x, from_y, from_z) = point, body.eye
            length = math.dist(point, body.eye) or 1.0
            ray = (x - from_x) / length, (y - from_y) / length, (z - from_z) / length
        return cast_ray(self.world.grid.blocks, body.eye, ray, REACH, TOUCHABLE)

    def aim(self, points: list[Point], right: Callable[[Hit], bool]) -> Move:
        """Turn towards the first point that gives the right hit, until the crosshair has one."""
        point = None
        for _ in range(_LONGEST_AIM):
            if (hit := self.pointed_at()).found and right(hit):
                return True
            if point is None or not right(self.pointed_at(point)):
                point = next(
                    (p for p in points if (h := self.pointed_at(p)).found and right(h)), None
                )
            if point is None:
                return False
            if (action := self.turn(point)) == Action():  # too fine a move for an easy hand
                action = Action(0, *angles_to(self.world.body, point))
            yield action
        return False

    def aim_at(self, cell: Position) -> Move:
        x, y, z = middle(cell)
        points = [(x + dx, y + dy, z + dz) for dx, dy, dz in _SPREAD]
        return (yield from self.aim(points, lambda hit: hit.block == cell))

    def dig(self, cell: Position) -> Move:
        """Break a block with what is in the hand."""
        if not (yield from self.aim_at(cell)):
            return False
        for _ in range(_LONGEST_DIG):
            if not TOUCHABLE[self.block(cell)]:
                break
            if self.pointed_at().block != cell and not (yield from self.aim_at(cell)):
                break
            yield Action(int(Key.ATTACK))
        return not TOUCHABLE[self.block(cell)]

    def aim_into(self, cell: Position) -> Move:
        """Aim so that what is put down lands in this cell."""
        x, y, z = middle(cell)
        points = [
            (x + 0.52 * side[0] + dx, y + 0.52 * side[1] + dy, z + 0.52 * side[2] + dz)
            for side in SIDES
            if TOUCHABLE[self.block(moved(cell, side))]
            for dx, dy, dz in _SPREAD
            if not dx * side[0] + dy * side[1] + dz * side[2]
        ]

        def lands(hit: Hit) -> bool:
            return (hit.block if YIELDING[self.block(hit.block)] else hit.before) == cell

        return (yield from self.aim(points, lands))

    def place(self, cell: Position, patience: int = 300) -> Move:
        """Put what is in the hand down in a cell, waiting for any creature in it to leave."""
        if SHAPE[self.block(cell)] == Shape.PLANT and not YIELDING[self.block(cell)]:
            yield from self.dig(cell)
        before = self.block(cell)
        for _ in range(patience):
            if self.block(cell) != before:
                return True
            if (yield from self.aim_into(cell)):
                crowded = self.world.landscape.crowded(cell, 1.5)
                yield Action(0 if crowded else int(Key.USE))
            elif SHAPE[
                self.block(weed := self.pointed_at(_floor(cell)).block)
            ] != Shape.PLANT or not (yield from self.dig(weed)):
                return False
        return False


def _floor(cell: Position) -> Point:
    return cell[0] + 0.5, cell[1], cell[2] + 0.5
