"""BuildVillageHouse's teacher. It builds from the middle, rising on a pillar of dirt."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from worlds.actions import Action, Key
from worlds.judges.house import IN_VILLAGE
from worlds.teachers.menus import hold
from worlds.teachers.pilot import Pilot, middle, moved
from worlds.teachers.plots import empty_plots
from worlds.teachers.steering import sidestep
from worlds.voxel.blocks import OBSTACLE, Block
from worlds.voxel.grid import Position
from worlds.voxel.villages import ARCHITECTURES

OPTIONS = (
    "find_plot",
    "fetch_blocks",
    "build_walls",
    "rise",
    "build_roof",
    "descend",
    "decorate",
    "tour",
    "finish",
)

_HALF_DEPTH = 2
_ROOF = 3  # its height above the floor


@dataclass(frozen=True)
class Design:
    post: str  # also the roof
    wall: str
    half_width: int
    way: int  # along z, to the doorway
    windows: bool
    roof_layers: int

    def course(self, level: int) -> list[tuple[Position, str]]:
        """One level's blocks, counted from the middle of the floor, in an order that hides none."""
        inset = max(level - _ROOF, 0)
        half_x, half_z = self.half_width - inset, _HALF_DEPTH - inset
        blocks = []
        for dx, dz in np.ndindex(2 * half_x + 1, 2 * half_z + 1):
            dx, dz = dx - half_x, dz - half_z
            from_edge = min(half_x - abs(dx), half_z - abs(dz))
            corner = abs(dx) == half_x and abs(dz) == half_z
            doorway = (dx, dz) == (0, self.way * half_z) and level < 2
            window = self.windows and level == 1 and not (dx and dz)
            if (from_edge == 0 or level >= _ROOF) and (dx or dz) and not doorway:
                item = (
                    self.post if corner or level >= _ROOF else "glass_pane" if window else self.wall
                )
                lintel = level == 2 and (dx, dz) == (0, self.way * half_z)
                order = (
                    from_edge,
                    lintel,
                    not corner and from_edge == 0,
                    bool(from_edge and not (dx and dz)),
                )
                blocks.append((order, math.atan2(dx, dz), (dx, level, dz), item))
        return [(offset, item) for _, _, offset, item in sorted(blocks)]


class HouseTeacher(Pilot):
    def play(self) -> Iterator[Action]:
        design = self._design()
        self.option = "find_plot"
        for margin in (4, 3, 2):  # room to walk around it
            plots, distances = empty_plots(
                self.world, design.half_width + margin, _HALF_DEPTH + margin
            )
            if len(plots := plots[distances <= IN_VILLAGE]):
                break
        yield from self.go(plots)
        self._floor = floor = self.world.body.feet
        yield from self.settle(floor)
        self.option = "fetch_blocks"
        for spare, item in ((7, design.post), (1, design.wall)):
            yield from hold(self, item, spare)

        for level in range(_ROOF + design.roof_layers):
            if level >= 2:
                yield from self._rise()
            self.option = "build_walls" if level < _ROOF else "build_roof"
            for offset, item in design.course(level) * 2:
                if not OBSTACLE[self.block(moved(floor, offset))] and self.usually(0.995):
                    yield from self._lay(offset, item)
        yield from self._descend(design)
        if self.usually(0.6):
            yield from self._decorate(design)
        if self.usually(0.75):
            yield from self._tour(design)

    def _design(self) -> Design:
        assert self.world.land.village is not None
        styles = list(ARCHITECTURES.values())
        style = self.world.land.village.architecture
        style = style if self.usually(0.75) else styles[self.rng.integers(len(styles))]
        layers = 0 if not self.usually(0.9) else 1 + (not style.flat_roofs and self.usually(0.6))
        half_width = 2 if self.best or layers > 1 else int(self.rng.choice((2, 3)))
        way = 1 if abs(self.world.body.yaw - 180) > 90 else -1
        post, wall = style.post.name.lower(), style.wall.name.lower()
        return Design(post, wall, half_width, way, self.usually(0.7), layers)

    def _lay(self, offset: Position, item: str) -> Iterator[Action]:
        if self.world.inventory.counts()[item]:
            yield from hold(self, item)
            yield from self.place(moved(self._floor, offset))

    def _rise(self) -> Iterator[Action]:
        """Jump, and put a block under the feet."""
        self.option, feet = "rise", self.world.body.feet
        yield from hold(self, "dirt")
        yield from self.face((self.world.body.x, feet[1], self.world.body.z))
        for _ in range(400):
            body = self.world.body
            if not OBSTACLE[self.block(feet)]:
                clear = body.y + body.vy > feet[1] + 1
                yield Action(
                    int(Key.USE if clear and self.pointed_at().before == feet else Key.JUMP)
                )
            elif body.on_ground:
                return
            else:
                yield Action()
            if self.block(feet) not in (Block.AIR, Block.DIRT) and self.world.body.on_ground:
                yield from self.dig(feet)

    def _descend(self, design: Design) -> Iterator[Action]:
        """Dig the pillar away, closing the roof overhead on the way down."""
        while (height := self.world.body.feet[1] - self._floor[1]) > 0:
            self.option = "descend"
            if not (yield from self.dig(moved(self._floor, (0, height - 1, 0)))):
                return
            yield from self.wait(7)
            if _ROOF <= height + 1 < _ROOF + design.roof_layers:
                self.option = "build_roof"
                yield from self._lay((0, height + 1, 0), design.post)

    def _decorate(self, design: Design) -> Iterator[Action]:
        self.option, way = "decorate", design.way
        yield from self._lay((1, 0, -way), "torch")
        yield from self.go(np.array(moved(self._floor, (0, 0, way * (_HALF_DEPTH + 2)))), 60)
        for dx, item in ((-1, "torch"), (1, "poppy"), (2, "poppy")):
            yield from self._lay((dx, 0, way * (_HALF_DEPTH + 1)), item)

    def _tour(self, design: Design) -> Iterator[Action]:
        """Circle the house sideways, looking at it."""
        self.option, (x, y, z) = "tour", middle(self._floor)
        yield from self.go(np.array(moved(self._floor, (0, 0, design.way * (_HALF_DEPTH + 2)))), 60)
        radius, stalled, turned = design.half_width + 4.5, 0, 0.0
        for _ in range(400):
            body = self.world.body
            angle = math.atan2(body.z - z, body.x - x) + 0.2
            stalled = 12 if body.blocked else max(stalled - 1, 0)
            near = design.half_width + 1.9 if stalled else radius
            keys = sidestep(body, x + near * math.cos(angle), z + near * math.sin(angle))
            action = self.turn((x, y + 1.5, z), keys | Key.JUMP * body.in_water)
            if abs(turned := turned + action.yaw) > 400:
                break
            yield action
        yield from self.wait(15)
