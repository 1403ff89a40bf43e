"""FindCave's coach, which is its teacher too. It goes only for openings that are in view."""

import math

import numpy as np

from worlds.actions import Action
from worlds.coaches.coach import Coach, Landmark
from worlds.judges.find_cave import CAVE_LIGHT
from worlds.playthrough import FINISH
from worlds.reckoning import TICK
from worlds.teachers.steering import bearing
from worlds.voxel.blocks import SOLID, Block
from worlds.voxel.compiling import kernel
from worlds.voxel.grid import DAYLIGHT, HEIGHT, SIZE, cast_ray, cell, nearest_offset
from worlds.voxel.routes import UNREACHED, costs_to, waypoint
from worlds.voxel.view import TAN_HALF_HEIGHT, TAN_HALF_WIDTH
from worlds.voxel.world import VoxelWorld

_SIGHT = 36.0  # blocks
_RAYS = (32, 24)  # across and down the middle of the view
_NOTICED = 3  # rays that must end in a cave
_FORGOTTEN = 80  # steps out of view
_ROUTE_LIMIT = 130
_AROUND = np.array(list(np.ndindex(7, 7, 7))) - 3


class FindCaveCoach(Coach):
    OPTIONS = ("seek_cave", "look_around", "head_for_opening", "go_deeper", "admire", FINISH)
    TRAVELS = ("seek_cave", "head_for_opening")

    def __init__(self, world: VoxelWorld, rng: np.random.Generator, best: bool) -> None:
        super().__init__(world, rng, best)
        self._stroll = 300 if best else int(rng.integers(90, 320))  # mean steps between looks
        self._depth = 7 if best else int(rng.integers(4, CAVE_LIGHT))  # the daylight that will do
        self._lingers = not self.usually(0.5)
        self._sweep = rng.uniform(100, 360)  # degrees
        self._cave: int | None = None  # the one being made for
        self._routes: dict[int, np.ndarray] = {}
        self._unseen = 0  # steps

    @property
    def _roofed(self) -> bool:
        return self.world.eye_block == Block.CAVE_AIR and self.world.eye_light < DAYLIGHT

    def watch(self) -> None:
        super().watch()
        body, grid = self.world.body, self.world.grid
        if self.reckoning.steps % TICK:
            return
        rays, *spot = _cave_in_view(grid.blocks, grid.light, body.eye, body.yaw, body.pitch)
        if self._roofed or rays >= (_NOTICED if self._cave is None else 1):
            self._unseen = 0
            if self._cave is None:
                self._cave = self._nearest_cave(np.array(body.eye if self._roofed else spot))
        else:
            self._unseen += TICK
        if self._unseen > _FORGOTTEN or self._way_in() is None:
            self._cave = None

    def landmark(self) -> Landmark | None:
        body, grid = self.world.body, self.world.grid
        rays, x, _, z = _cave_in_view(grid.blocks, grid.light, body.eye, body.yaw, body.pitch)
        return Landmark(bearing(body, x, z), self.distance_to(x, z)) if rays > 1 else None

    def next_option(self) -> str:
        body, sweeping = self.world.body, self.reckoning.turned < self._sweep
        if self._roofed and self.world.eye_light <= self._depth:
            lingering = sweeping if self.option == "admire" else self._lingers
            return "admire" if lingering else FINISH
        if self._cave is not None:
            return "go_deeper" if self._roofed else "head_for_opening"
        if self.option == "look_around":
            return "look_around" if sweeping else "seek_cave"
        curious = not body.in_water and self.rng.random() < TICK / self._stroll
        return "look_around" if curious else "seek_cave"

    def carry_out(self) -> Action:
        if self.option in ("look_around", "admire"):
            return self.sweep(3.0)
        if (way := self._way_in()) is None:
            return self.roam()
        cost, turn = way
        return self.travel(turn, 18.0 if cost < 45 else 8.0)

    def _way_in(self) -> tuple[int, float] | None:
        """The cost of the way into the cave that it has seen, and the turn that it takes now."""
        if self._cave is None:
            return None
        body, blocks = self.world.body, self.world.grid.blocks
        strides = 1 if self.stuck > 6 else 3 if self._roofed else 5
        cost, x, _, z = waypoint(blocks, self._route(self._cave), body[:3], strides)
        if cost == UNREACHED and (x, z) == (body.x // 1 + 0.5, body.z // 1 + 0.5):
            return None
        return cost, bearing(body, x, z)

    def _nearest_cave(self, spot: np.ndarray) -> int:
        offsets = nearest_offset(np.array(self.world.land.caves) - spot)
        return int(np.linalg.norm(offsets, axis=-1).min(axis=1).argmin())

    def _route(self, cave: int) -> np.ndarray:
        if cave not in self._routes:
            grid = self.world.grid
            near = (self.world.land.caves[cave][:, None].astype(int) + _AROUND).reshape(-1, 3)
            heads = (near[:, 0] % SIZE * SIZE + near[:, 2] % SIZE) * HEIGHT + near[:, 1] + 1
            deep = (grid.blocks[heads] == Block.CAVE_AIR) & (grid.light[heads] <= 2)
            self._routes = {cave: costs_to(grid.blocks, near[deep], _ROUTE_LIMIT)}
        return self._routes[cave]


@kernel
def _cave_in_view(
    blocks: np.ndarray, light: np.ndarray, eye: tuple[float, float, float], yaw: float, pitch: float
) -> tuple[int, float, float, float]:
    """How many of a fan of sight lines end on a cave's shaded wall, and where the last one does."""
    sin, cos = math.sin(math.radians(yaw)), math.cos(math.radians(yaw))
    dip, level = math.sin(math.radians(pitch)), math.cos(math.radians(pitch))
    count, spot = 0, (0, 0, 0)
    for column in range(_RAYS[0]):
        for row in range(_RAYS[1]):
            right = (2 * (column + 0.5) / _RAYS[0] - 1) * TAN_HALF_WIDTH * 0.9
            down = (2 * (row + 0.5) / _RAYS[1] - 1) * TAN_HALF_HEIGHT * 0.6
            flat = level - down * dip
            ray = (-sin * flat - cos * right, -dip - down * level, cos * flat - sin * right)
            hit = cast_ray(blocks, eye, ray, _SIGHT / math.hypot(right, 1), SOLID)
            at = cell(hit.before[0], hit.before[1], hit.before[2])
            if hit.found and blocks[at] == Block.CAVE_AIR.value and light[at] < DAYLIGHT:
                count, spot = count + 1, hit.before
    return count, float(spot[0]), float(spot[1]), float(spot[2])
