"""FindCave's teacher. It goes only for openings that are in view, so that it can be imitated."""

import math
from dataclasses import dataclass

import numpy as np

from worlds.actions import Action, Key
from worlds.judges.find_cave import CAVE_LIGHT
from worlds.teachers.steering import bearing, mouse, walk
from worlds.voxel.blocks import SOLID, Block
from worlds.voxel.compiling import kernel
from worlds.voxel.grid import DAYLIGHT, HEIGHT, SIZE, cast_ray, cell, nearest_offset
from worlds.voxel.routes import UNREACHED, clear_run, costs_to, waypoint
from worlds.voxel.view import TAN_HALF_HEIGHT, TAN_HALF_WIDTH
from worlds.voxel.world import VoxelWorld

OPTIONS = ("explore", "head_for_opening", "go_deeper", "look_around", "finish")

_SIGHT = 36.0  # blocks
_RAYS = (32, 24)  # across and down the middle of the view
_ROUTE_LIMIT = 130
_DETOURS = (0, 20, -20, 40, -40, 65, -65)  # degrees, in order of preference
_AROUND = np.array(list(np.ndindex(7, 7, 7))) - 3


@dataclass(frozen=True)
class Style:
    """How one episode is played. The defaults are the teacher at its best."""

    sprint: bool = True
    pitch: float = 8.0  # of the eyes while walking
    alertness: int = 2  # rays that must end in a cave before it is noticed
    stroll: int = 260  # mean steps between looks around
    depth: int = 7  # the daylight at which it is content
    lingers: bool = False  # looks around the cave before stopping
    lapse_chance: float = 0.0  # a step, of losing attention for a moment

    @classmethod
    def varied(cls, rng: np.random.Generator) -> "Style":
        return cls(
            sprint=rng.random() < 0.55,
            pitch=rng.uniform(3, 14),
            alertness=int(rng.integers(2, 5)),
            stroll=int(rng.integers(90, 320)),
            depth=int(rng.integers(4, CAVE_LIGHT + 2)),
            lingers=rng.random() < 0.5,
            lapse_chance=rng.uniform(0, 0.012),
        )


class FindCaveTeacher:
    def __init__(self, world: VoxelWorld, style: Style, rng: np.random.Generator) -> None:
        self.option = "explore"
        self._world, self._style, self._rng = world, style, rng
        self._steps = 0
        self._cave: int | None = None  # the one being made for
        self._routes: dict[int, np.ndarray] = {}
        self._unseen = 0  # steps since it was last in view
        self._turn = 0.0  # degrees left of a change of course, or of a look around
        self._stuck = 0
        self._lapse, self._drift = 0, Action()
        self._arrived = False

    def act(self) -> Action:
        world, body = self._world, self._world.body
        self._steps += 1
        stalled = body.blocked and math.hypot(body.vx, body.vz) < 0.03
        self._stuck = self._stuck + 1 if stalled else max(self._stuck - 2, 0)
        roofed = world.eye_block == Block.CAVE_AIR and world.eye_light < DAYLIGHT
        if roofed and world.eye_light <= self._style.depth and not self._arrived:
            self._arrived = True
            self._start_looking(self._rng.uniform(80, 260) if self._style.lingers else 0.0)
        if self.option == "look_around" and self._turn and (self._arrived or self._cave is None):
            self._notice(roofed)
            return self._sweep()
        if self._arrived:
            self.option = "finish"
            return Action(int(Key.ESC))

        self._notice(roofed)
        if self._lapse or self._rng.random() < self._style.lapse_chance:
            return self._wander_off()
        action = self._approach(roofed) if self._cave is not None else None
        return action or self._explore()

    def _notice(self, roofed: bool) -> None:
        if self._steps % 4:
            return
        body, grid = self._world.body, self._world.grid
        rays, *spot = _cave_in_view(grid.blocks, grid.light, body.eye, body.yaw, body.pitch)
        if roofed or rays >= (self._style.alertness if self._cave is None else 1):
            self._unseen = 0
            if self._cave is None:
                self._cave = self._nearest_cave(np.array(body.eye if roofed else spot))
        else:
            self._unseen += 4
            if self._unseen > 80:
                self._cave = None

    def _nearest_cave(self, spot: np.ndarray) -> int:
        offsets = nearest_offset(np.array(self._world.land.caves) - spot)
        return int(np.linalg.norm(offsets, axis=-1).min(axis=1).argmin())

    def _route(self, cave: int) -> np.ndarray:
        if cave not in self._routes:
            grid = self._world.grid
            near = (self._world.land.caves[cave][:, None].astype(int) + _AROUND).reshape(-1, 3)
            heads = (near[:, 0] % SIZE * SIZE + near[:, 2] % SIZE) * HEIGHT + near[:, 1] + 1
            deep = (grid.blocks[heads] == Block.CAVE_AIR) & (grid.light[heads] <= 2)
            self._routes = {cave: costs_to(grid.blocks, near[deep], _ROUTE_LIMIT)}
        return self._routes[cave]

    def _approach(self, roofed: bool) -> Action | None:
        assert self._cave is not None
        world, body = self._world, self._world.body
        strides = 1 if self._stuck > 6 else 3 if roofed else 5
        cost, x, _, z = waypoint(world.grid.blocks, self._route(self._cave), body[:3], strides)
        if cost == UNREACHED and (x, z) == (body.x // 1 + 0.5, body.z // 1 + 0.5):
            self._cave = None
            return None
        self.option, self._turn = "go_deeper" if roofed else "head_for_opening", 0.0
        pitch = self._style.pitch + (10 if cost < 45 else 0)
        return walk(world, bearing(body, x, z), pitch, self._style.sprint and not roofed)

    def _explore(self) -> Action:
        world, body, rng = self._world, self._world.body, self._rng
        self.option = "explore"
        if body.on_ground and not body.in_water and rng.random() < 1 / self._style.stroll:
            self._start_looking(rng.uniform(100, 400))
            return self._sweep()
        if self._stuck > 14:
            self._turn, self._stuck = rng.uniform(70, 160), 0
        elif abs(self._turn) < 4 and not body.in_water:
            runs = [clear_run(world.grid.blocks, body[:3], body.yaw + d, 5) for d in _DETOURS]
            self._turn = _DETOURS[int(np.argmax(runs))] if max(runs) > 2 else 100
            if not self._turn and rng.random() < 0.01:
                self._turn = rng.normal(0, 25)
        action = walk(world, self._turn, self._style.pitch, self._style.sprint)
        self._turn -= action.yaw
        return action

    def _start_looking(self, degrees: float) -> None:
        self.option, self._turn = "look_around", degrees

    def _sweep(self) -> Action:
        turn = min(self._turn, 5.8)
        self._turn -= turn
        return Action(0, mouse((3 - self._world.body.pitch) / 2), turn)

    def _wander_off(self) -> Action:
        """A lapse puts the teacher where a learner's mistakes would, and shows the way back."""
        if not self._lapse:
            self._lapse = int(self._rng.integers(4, 12))
            pitch, yaw = self._rng.normal(0, (1.5, 4)).clip(-10, 10).tolist()
            self._drift = Action(int(Key.FORWARD), pitch, yaw)
        self._lapse -= 1
        return self._drift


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
