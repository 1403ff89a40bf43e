"""MakeWaterfall's teacher: pour from the foot of a cliff or from its top, back off, and look."""

import math
from collections.abc import Generator, Iterator

import numpy as np

from worlds.actions import Action, Key
from worlds.judges.judge import WAYS
from worlds.judges.waterfall import falls_near, in_sight, offsets_from, share_in_view
from worlds.teachers.menus import hold
from worlds.teachers.pilot import Move, Pilot
from worlds.voxel.blocks import SOLID, WET
from worlds.voxel.body import EYE
from worlds.voxel.grid import SIZE, Position, on_map
from worlds.voxel.routes import standable

OPTIONS = ("find_cliff", "climb", "pour", "step_back", "frame", "finish")

_REACHED_UP = 4  # blocks above the feet at which it can pour against a wall
_VIEWPOINTS_TRIED = 120


class WaterfallTeacher(Pilot):
    def play(self) -> Iterator[Action]:
        ambitions = [(7, True), (5, True), (5, False), (4, False)]  # the least drop; from its top
        for drop, from_top in ambitions[0 if self.usually(0.5) else 2 :] * 2:
            self.option = "climb" if from_top else "find_cliff"
            sites = self._sites(drop, from_top)
            if not (yield from self.go(np.array(list(sites), int), 170 if drop > 5 else 250)):
                continue
            if (site := sites.get(on_map(self.world.body.feet))) and (yield from self._pour(site)):
                break
        else:
            return
        fall = yield from self._watch_it_fall()
        careful = self.usually(0.9)
        for _ in range(3 * bool(len(fall))):
            if careful:
                yield from self._step_back(fall)
            if self.usually(0.92):
                self.option, eye = "frame", self.world.body.eye
                x, y, z = (offsets_from(eye, fall).mean(axis=0) + eye).tolist()
                yield from self.face((x, y, z))
                yield from self.wait(30)
            if not self.best or share_in_view(self.world.grid, self.world.body, fall) > 0.5:
                return

    def _sites(self, drop: int, from_top: bool) -> dict[Position, Position]:
        """Where to stand, and the cell to pour into from there."""
        heights, sites = self.world.land.heights, {}
        for dx, dz in WAYS:
            ahead = [np.roll(heights, (-n * dx, -n * dz), (0, 1)) for n in range(-1, 3)]
            behind, top, foot, beyond = ahead
            if from_top:
                fits = (top - foot >= drop) & (abs(behind - top) <= 1)
            else:
                fits = (
                    (top - foot >= drop) & (abs(beyond - foot) <= 1) & (top - beyond > _REACHED_UP)
                )
            for x, z in np.argwhere(fits).tolist():
                if from_top:
                    stand, spout = (x - dx, behind[x, z] + 1, z - dz), (x, top[x, z] + 1, z)
                else:
                    stand = (x + 2 * dx, beyond[x, z] + 1, z + 2 * dz)
                    spout = (x + dx, stand[1] + _REACHED_UP, z + dz)
                sites[on_map(stand)] = spout
        return sites

    def _pour(self, spout: Position) -> Move:
        self.option, self._spout = "pour", self.nearby(spout)
        yield from self.settle(self.world.body.feet)
        yield from hold(self, "water_bucket")
        yield from self.wait(3)
        if (yield from self.aim_into(self._spout)):
            yield Action(int(Key.USE))
        if deed := self.world.hands.deed:
            self._spout = deed.position
        return deed is not None

    def _watch_it_fall(self) -> Generator[Action, None, np.ndarray]:
        fall, longest = np.zeros((0, 3)), 0
        for waited in range(40):
            yield from self.wait(6)
            fall = next(iter(falls_near(self.world.grid, [on_map(self._spout)])), fall)
            if waited > 2 and len(fall) == longest > 0:
                break
            longest = len(fall)
        return fall

    def _step_back(self, fall: np.ndarray) -> Iterator[Action]:
        self.option, world = "step_back", self.world
        distance = 4 + len(fall) * (1.0 if self.best else self.rng.uniform(0.3, 2.0))
        views: dict[Position, float] = {}
        x, y, z = np.floor(fall[-1]).astype(int).tolist()
        rock = [way for way in WAYS if SOLID[self.block((x + way[0], y, z + way[1]))]]
        behind = np.sum([(0, 0), *rock], axis=0)
        for _ in range(_VIEWPOINTS_TRIED):
            angle, away = (
                self.rng.uniform(-math.pi, math.pi),
                distance * self.rng.uniform(0.75, 1.3),
            )
            x, z = (
                int(fall[0, 0] + away * math.cos(angle)),
                int(fall[0, 2] + away * math.sin(angle)),
            )
            spot = (x, int(world.land.heights[x % SIZE, z % SIZE]) + 1, z)
            if standable(world.grid.blocks, *spot) and not WET[self.block(spot)]:
                eye = (x + 0.5, spot[1] + EYE, z + 0.5)
                views[spot] = in_sight(world.grid, eye, offsets_from(eye, fall)).mean()
        level = [spot for spot in views if spot[1] <= fall[len(fall) // 2, 1]]
        ahead = [spot for spot in level if (fall[0, ::2] - spot[::2]) @ behind > 0.6 * distance]
        for spots, least in ((ahead, 0.95), (level, 0.95), (list(views), 0.75), (list(views), 0.5)):
            if (
                yield from self.go(np.array([spot for spot in spots if views[spot] >= least], int))
            ):
                yield from self.settle(world.body.feet)
                return
