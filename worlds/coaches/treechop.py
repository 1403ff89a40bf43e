"""Treechop's coach. It walks up to a trunk in view, chops the foot of it, then what is above."""

import math
from typing import ClassVar

import numpy as np

from worlds.actions import Action, Key
from worlds.coaches.coach import Coach, Landmark, Manner
from worlds.reckoning import TICK
from worlds.teachers.steering import bearing
from worlds.voxel.blocks import SOLID, Block
from worlds.voxel.grid import HEIGHT, SIZE, Point, cast_ray, nearest_offset
from worlds.voxel.world import VoxelWorld

LOG_BLOCKS = [block for block in Block if block.name.endswith("_LOG")]
LEAF_BLOCKS = [block for block in Block if block.name.endswith("_LEAVES")]
# From close by, a look at this pitch meets the block before the eyes and then the one below it.
STOOP = 36.0
_CRANE, _LEVEL = -66.0, 6.0
_SIGHT, _CROWN_SIGHT = 36.0, 9.0  # blocks; past the second, a tree is known by its crown as well
_FIELD = 46.0  # degrees to either side
_ASIDE = 30.0  # degrees, at which a tree seems twice as far
_BESIDE = 0.9  # blocks from the bark


class TreechopCoach(Coach):
    OPTIONS: ClassVar[tuple[str, ...]] = ("find_tree", "chop", "chop_above")
    TRAVELS = ("find_tree",)
    AMPLE = 800
    STAGES = 12

    def __init__(self, world: VoxelWorld, rng: np.random.Generator, best: bool) -> None:
        super().__init__(world, rng, best)
        self._pace = Manner(self._pace.sprints)
        chest_high = world.land.heights + 2
        cells = np.arange(SIZE * SIZE).reshape(SIZE, SIZE) * HEIGHT + chest_high
        x, z = np.nonzero(np.isin(world.grid.blocks[cells], LOG_BLOCKS))
        self._cells, self._trunks = cells[x, z], np.stack([x, chest_high[x, z], z]) + 0.5
        self._trunk: Point | None = None

    def watch(self) -> None:
        super().watch()
        if self._turning_away or not self.outdoors:
            self._trunk = None
        elif self.reckoning.steps % TICK == 0:
            self._trunk = self._trunk_in_view()

    @property
    def outdoors(self) -> bool:
        return self.world.eye_light > 6 and not self.world.screen

    def landmark(self) -> Landmark | None:
        if not self.outdoors or not (trunk := self._trunk_in_view()):
            return None
        return Landmark(bearing(self.world.body, *trunk[::2]), self.distance_to(*trunk[::2]))

    def on_log(self, within: float = math.inf) -> bool:
        hit = self.pointed_at()
        return hit.found and hit.distance < within and self.block(hit.block) in LOG_BLOCKS

    def next_option(self) -> str:
        pitch = self.world.body.pitch
        if self.option == "chop":
            busy = pitch < STOOP - 8 or self.on_log(2.2) or self._off_centre()
            return "chop" if busy else "chop_above"
        if self.option == "chop_above":
            return "chop_above" if pitch > _CRANE + 8 or self.on_log() else "find_tree"
        return "chop" if pitch > -20 and self.on_log(_BESIDE) else "find_tree"

    def carry_out(self) -> Action:
        if self.option == "chop":
            return self.look(STOOP, self._off_centre(), Key.ATTACK)
        if self.option == "chop_above":
            return self.look(_CRANE, keys=Key.ATTACK)
        body = self.world.body
        if body.pitch < -20:  # the last log is still falling
            return self.look(_LEVEL)
        hit = self.pointed_at()
        if hit.found and hit.distance < 1.2 and self.block(hit.block) in LEAF_BLOCKS:
            return self.look(_LEVEL, keys=Key.ATTACK | Key.FORWARD)
        if self._trunk is None:
            return self.roam()
        turn, distance = bearing(body, *self._trunk[::2]), self.distance_to(*self._trunk[::2])
        if distance < 2.2 and self._trunk[1] < body.y + 2 and not body.in_water:
            return self.look(_LEVEL, turn, Key.FORWARD)  # a jump would lift the eyes off the trunk
        return self.travel(turn, _LEVEL, hurried=distance > 5)

    def _off_centre(self) -> float:
        """The turn to a trunk at arm's length, if the crosshair is near its edge or past it."""
        if self._trunk is None or self.distance_to(*self._trunk[::2]) > 1.8:
            return 0.0
        turn = bearing(self.world.body, *self._trunk[::2])
        return turn / 2 if abs(turn) > 15 else 0.0

    def _trunk_in_view(self) -> Point | None:
        """The nearest that still stands, favouring those straight ahead."""
        body, blocks = self.world.body, self.world.grid.blocks
        if not -30 < body.pitch < 40:
            return None
        dx, dz = nearest_offset(self._trunks[0] - body.x), nearest_offset(self._trunks[2] - body.z)
        near = np.flatnonzero(dx * dx + dz * dz < _SIGHT**2)
        dx, dz = dx[near], dz[near]
        turns = np.abs((np.degrees(np.arctan2(-dx, dz)) - body.yaw + 180) % 360 - 180)
        costs = np.hypot(dx, dz) * (1 + turns / _ASIDE)
        ahead = np.flatnonzero((turns < _FIELD) & SOLID[blocks[self._cells[near]]])
        for n in ahead[np.argsort(costs[ahead])][:6].tolist():
            trunk = (body.x + float(dx[n]), float(self._trunks[1, near[n]]), body.z + float(dz[n]))
            far = self.distance_to(*trunk[::2]) > _CROWN_SIGHT
            if self._sees(trunk, 0, 0.8) or (far and self._sees(trunk, 3, 3.5)):
                return trunk
        return None

    def _sees(self, trunk: Point, above: int, girth: float) -> bool:
        """Whether a line of sight gets within `girth` blocks of a point on the tree."""
        eye = self.world.body.eye
        ray = (trunk[0] - eye[0], trunk[1] + above - eye[1], trunk[2] - eye[2])
        hit = cast_ray(self.world.grid.blocks, eye, ray, 1.0, SOLID)
        return (1 - hit.distance) * math.hypot(*ray) < girth + 0.1
