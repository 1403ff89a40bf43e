"""CreateVillageAnimalPen's teacher: fence a plot, lead animals in by their food, shut the gate."""

import math
from collections.abc import Iterator

import numpy as np

from worlds.actions import Action, Key
from worlds.teachers.menus import hold
from worlds.teachers.pilot import Move, Pilot, moved
from worlds.teachers.plots import empty_plots
from worlds.voxel.blocks import OBSTACLE
from worlds.voxel.entities import ANIMALS, FOODS, TEMPTED_WITHIN

OPTIONS = ("find_plot", "fence", "work_gate", "fetch_animals", "lead_animals", "admire", "finish")

_HALF_WIDTH, _HALF_LENGTH = 2, 3
_LAGGING = 5.5  # blocks behind, at which it waits for an animal


class AnimalPenTeacher(Pilot):
    def play(self) -> Iterator[Action]:
        self.option = "find_plot"
        plots, distances = empty_plots(self.world, _HALF_WIDTH + 1, _HALF_LENGTH + 2)
        yield from self.go(
            plots[distances <= max(7, distances.min())] if self.usually(0.85) else plots
        )
        self._middle = x, y, z = self.world.body.feet
        self._way = way = 1 if abs(self.world.body.yaw - 180) > 90 else -1  # along z, to the gate
        self._gate = (x, y, z + way * _HALF_LENGTH)
        yield from self._fence()
        wanted = 2 if self.usually(0.85) else int(self.rng.integers(2))
        for _ in range(4 * bool(wanted)):
            if OBSTACLE[self.block(self._gate)]:
                yield from self._swing_gate()
            yield from self._bring(wanted)
            yield from self._leave()
            if self.usually(0.93):
                yield from self._swing_gate()
            if max(len(self._penned(kind)) for kind in ANIMALS) >= wanted:
                break
        self.option = "admire"
        yield from self.face((x + 0.5, y + 0.5, z + 0.5))
        for _ in range(2):
            yield self.turn((x + 0.5, y + 0.5, z + 0.5), Key.BACK)
        yield from self.wait(25)

    def _fence(self) -> Iterator[Action]:
        self.option = "fence"
        yield from self.settle(self._middle)
        ring = [
            (dx, 0, dz)
            for dx in range(-_HALF_WIDTH, _HALF_WIDTH + 1)
            for dz in range(-_HALF_LENGTH, _HALF_LENGTH + 1)
            if abs(dx) == _HALF_WIDTH or abs(dz) == _HALF_LENGTH
        ]
        # The furthest go first, before nearer ones can hide their ground.
        ring.sort(key=lambda at: math.atan2(at[0], at[2]))
        ring.sort(key=lambda at: -(abs(at[0]) + abs(at[2]) == _HALF_WIDTH + _HALF_LENGTH))
        cells = [moved(self._middle, at) for at in ring]
        if not self.usually(0.9):
            del cells[int(self.rng.integers(len(cells)))]
        for cell in cells * 2:
            if not OBSTACLE[self.block(cell)]:
                yield from hold(self, "oak_fence_gate" if cell == self._gate else "oak_fence")
                yield from self.place(cell)

    def _swing_gate(self) -> Iterator[Action]:
        self.option, before = "work_gate", self.block(self._gate)
        for _ in range(150):
            if self.block(self._gate) != before or not (yield from self.aim_at(self._gate)):
                return
            yield Action(int(Key.USE))

    def _animals(self, *kinds: int) -> np.ndarray:
        """Where they are: [n, 3]."""
        living = self.world.landscape.creatures()
        living = living[np.isin(living["species"], kinds)]
        return np.stack([living["x"], living["y"], living["z"]], axis=1)

    def _inside(self, spots: np.ndarray) -> np.ndarray:
        apart = np.abs(spots[:, ::2] - np.add(self._middle[::2], 0.5))
        inside: np.ndarray = (apart < (_HALF_WIDTH - 0.5, _HALF_LENGTH - 0.85)).all(axis=1)
        return inside

    def _penned(self, kind: int) -> np.ndarray:
        spots = self._animals(kind)
        return spots[self._inside(spots)]

    def _distances(self, spots: np.ndarray) -> np.ndarray:
        body = self.world.body
        distances: np.ndarray = np.hypot(spots[:, 0] - body.x, spots[:, 2] - body.z)
        return distances

    def _bring(self, wanted: int) -> Iterator[Action]:
        # Wheat draws cows and sheep alike, so a careful keeper takes pigs or chickens.
        foods = ("carrot", "wheat_seeds") if self.usually(0.6) else tuple(FOODS)
        choices = [(food, kind) for food in foods for kind in FOODS[food]]
        food, kind = min(
            choices, key=lambda c: np.sort(self._distances(self._animals(c[1])))[:2].sum()
        )
        back = moved(self._middle, (0, 0, -self._way * (_HALF_LENGTH - 1)))
        for _ in range(5):
            if len(self._penned(kind)) >= wanted:
                return
            yield from hold(self, food)
            yield from self._gather(kind, wanted)
            self.option = "lead_animals"
            yield from self._lead(np.array(back), kind, wanted)
            for _ in range(200):
                if len(self._penned(kind)) >= max(wanted, self._following(kind)):
                    break
                yield self.turn((self._gate[0] + 0.5, self._gate[1] + 0.5, self._gate[2] + 0.5))

    def _following(self, kind: int) -> int:
        return int((self._distances(self._animals(kind)) < TEMPTED_WITHIN - 1).sum())

    def _gather(self, kind: int, wanted: int) -> Iterator[Action]:
        self.option = "fetch_animals"
        for _ in range(8):
            spots = self._animals(kind)
            distances = self._distances(spots)
            if (with_it := int((distances < _LAGGING + 1).sum())) >= wanted:
                return
            stray = np.floor(spots[np.argsort(distances)[with_it]] + (0, 0.5, 0)).astype(int)
            around = stray + np.array(
                [(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1), (0, -1, 0)]
            )
            yield from self._lead(around, kind, with_it, until=6)
            yield from self.wait(10)

    def _lead(self, goals: np.ndarray, kind: int, followers: int, until: int = 0) -> Move:
        """Walk on, but look round and wait while the last of the followers lags."""
        waited, steps, lagger = 0, 0, None

        def pause() -> Action | None:
            nonlocal waited, steps, lagger
            if followers and (steps := steps + 1) % 5 == 0:
                spots = self._animals(kind)
                distances = self._distances(spots)
                last = np.argsort(distances)[followers - 1]
                behind = (3.5 if lagger else _LAGGING) < distances[last] < TEMPTED_WITHIN
                lagger = tuple(spots[last].tolist()) if behind and waited < 600 else None
            waited += bool(lagger)
            return self.turn(lagger) if lagger else None

        sprints, self.sprints = self.sprints, self.sprints and not followers
        arrived = yield from self.follow(self.route(goals), until, pause)
        self.sprints = sprints
        return arrived

    def _leave(self) -> Iterator[Action]:
        self.option = "work_gate"
        yield from hold(self, "oak_fence")
        outside = moved(self._gate, (0, 0, 2 * self._way))
        yield from self.go(np.array(outside), 60)
