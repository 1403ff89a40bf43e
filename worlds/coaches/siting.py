"""Choosing where to build: look all round, and move on to open ground until there is room."""

import cmath
import math

import numpy as np

from worlds.actions import Action
from worlds.coaches.coach import Coach, Landmark
from worlds.judges.house import IN_VILLAGE
from worlds.teachers.plots import empty_plots, free_ground
from worlds.teachers.steering import MAX_TURN
from worlds.voxel.grid import SIZE
from worlds.voxel.world import VoxelWorld

SITING = ("survey", "move_on")
_MARGIN = 4  # blocks of free ground on each side of a plot's middle
_FAN = np.radians([-20, -10, 0, 10, 20])[:, None]
_RANGES = np.arange(0.4, 4, 0.5)
_IN_VIEW = 45.0  # degrees
_SIGHT = 30.0  # blocks
_SEARCH = 80  # steps, after which any open ground is surveyed
_STRAYED = 30.0  # blocks from the start


class BuildingCoach(Coach):
    def __init__(self, world: VoxelWorld, rng: np.random.Generator, best: bool) -> None:
        super().__init__(world, rng, best)
        self._free = free_ground(world)
        plots, distances = empty_plots(world, _MARGIN, _MARGIN)
        self._plots = plots[distances <= IN_VILLAGE][:, ::2] + 0.5

    def next_in_siting(self, then: str) -> str:
        if self.option == "move_on":
            body, lasted = self.world.body, self.reckoning.lasted
            on_plot = self.distance_to_plot(body.x, body.z) < 0.55 and lasted >= 8
            worth_a_look = lasted >= _SEARCH and self._has_room_ahead()
            return "survey" if on_plot or worth_a_look else "move_on"
        if not self._has_room_ahead():
            return "move_on"
        return then if self.reckoning.turned >= 310 else "survey"

    def distance_to_plot(self, x: float, z: float) -> float:
        return float(np.abs(self._plots - (x, z)).max(axis=1).min(initial=np.inf))

    def site(self) -> Action:
        if self.option == "survey":
            return self.sweep(18.0, MAX_TURN)
        plot = self.plot_in_view()
        if plot is None and not self.strayed:
            return self.sweep(8.0, MAX_TURN)
        return self.roam(self.way_back() if plot is None else plot.turn)

    @property
    def strayed(self) -> bool:
        return abs(self.reckoning.place) > _STRAYED

    def way_back(self) -> float:
        """Degrees to the right, to where it reckons that it started."""
        return math.degrees(cmath.phase(self.reckoning.way_to(0j)))

    def _has_room_ahead(self) -> bool:
        body = self.world.body
        yaws = np.radians(body.yaw) + _FAN
        x = np.floor(body.x - np.sin(yaws) * _RANGES).astype(int) % SIZE
        z = np.floor(body.z + np.cos(yaws) * _RANGES).astype(int) % SIZE
        return bool(self._free[x, z].all())

    def plot_in_view(self) -> Landmark | None:
        body = self.world.body
        dx, dz = (self._plots - (body.x, body.z)).T
        turns = (np.degrees(np.arctan2(-dx, dz)) - body.yaw + 180) % 360 - 180
        distances = np.hypot(dx, dz)
        costs = np.where((np.abs(turns) < _IN_VIEW) & (distances > 1), distances, np.inf)
        if costs.min(initial=np.inf) > _SIGHT:
            return None
        best = (costs * (1 + np.abs(turns) / 60)).argmin()
        return Landmark(float(turns[best]), float(distances[best]))
