"""BuildVillageHouse: walls, a doorway and a roof, in the village's style, then a look around it."""

import math
from dataclasses import astuple, dataclass

import numpy as np

from worlds.judges.judge import WAYS, VillageJudge
from worlds.playthrough import Ending, Verdict
from worlds.voxel.blocks import OBSTACLE, SOLID, Block
from worlds.voxel.grid import Position, on_map
from worlds.voxel.routes import standable
from worlds.voxel.world import VoxelWorld

LEAST_FLOOR = 4  # blocks of it, not counting the doorway
WIDEST_DOORWAYS = 3  # blocks in all; more is a gap
HIGHEST_ROOF = 8
WIDEST_ROOM = 12
IN_VILLAGE = 12  # blocks from another house, at most
TOUR_SIDES = 8

BLOCK_SCORE, BLOCKS_SCORED = 0.015, 70
HOUSE_SCORE = 3.0
SCORES = {
    "style": 2.0,
    "tidiness": 0.5,
    "site": 0.5,
    "ornaments": 1.0,
    "tour": 1.0,
}  # each times 0..1
STOPPED_SCORE, SPEED_SCORE = 0.3, 0.7
_ORNAMENTS = (Block.GLASS_PANE, Block.TORCH, Block.LANTERN, Block.POPPY, Block.FLOWER_POT)


@dataclass(frozen=True)
class Room:
    floor: frozenset[Position]  # where one can stand under its roof, between its walls
    openings: int  # places where one can step from it to the open air

    @property
    def is_house(self) -> bool:
        return (
            1 <= self.openings <= WIDEST_DOORWAYS and len(self.floor) - self.openings >= LEAST_FLOOR
        )


class HouseJudge(VillageJudge):
    def __init__(self, world: VoxelWorld, max_steps: int) -> None:
        super().__init__(world, max_steps)
        self._blocks_paid = 0
        self._views: list[tuple[float, float, float]] = []  # x, z, yaw, since the last wall went up

    def watch(self, step: int) -> None:
        super().watch(step)
        body, deed = self.world.body, self.world.hands.deed
        if deed and SOLID[deed.after]:
            self._views.clear()
        if step % 10 == 0:
            self._views.append((body.x, body.z, math.radians(body.yaw)))
        if self._blocks_paid < min(len(self.built), BLOCKS_SCORED):
            self._blocks_paid += 1
            self.scores[step] += BLOCK_SCORE

    def verdict(self, ending: Ending, steps: int) -> Verdict:
        houses = [room for room in self._rooms() if room.is_house]
        house = max(houses, key=lambda room: len(room.floor), default=None)
        measures = {"blocks_placed": len(self.built), **self.harm_measures}
        success, last = house is not None and not self.harmed, 0.0
        if house:
            qualities = self._qualities(np.array(sorted(house.floor)))
            measures |= qualities | {"floor_area": len(house.floor)}
            last = HOUSE_SCORE + sum(SCORES[name] * share for name, share in qualities.items())
        if success and ending == Ending.FINISHED:
            last += STOPPED_SCORE + SPEED_SCORE * self.time_left(steps)
        rubric = {"harmed_village": self.harmed}
        return self.conclude(steps, success, rubric, measures | {"houses": len(houses)}, last)

    def _rooms(self) -> list[Room]:
        blocks = self.world.grid.blocks
        roofs = [at for at, block in self.built.items() if SOLID[block]]
        under = {(x, y - drop, z) for x, y, z in roofs for drop in range(2, HIGHEST_ROOF + 1)}
        indoors = {at for at in under if standable(blocks, *at) and self._walled(at)}
        rooms = []
        while indoors:
            edge, openings = [min(indoors)], 0
            floor = set(edge)
            while edge:
                x, y, z = edge.pop()
                for at in (on_map((x + dx, y, z + dz)) for dx, dz in WAYS):
                    if at in indoors and at not in floor:
                        floor.add(at)
                        edge.append(at)
                    elif at not in indoors:
                        openings += self._passable(at)
            indoors -= floor
            rooms.append(Room(frozenset(floor), openings))
        return rooms

    def _passable(self, feet: Position) -> bool:
        x, y, z = feet
        return not any(OBSTACLE[self.world.landscape.block_at((x, y + up, z))] for up in (0, 1))

    def _walled(self, feet: Position) -> bool:
        """Whether the player's walls stand at eye level on three sides at least."""
        x, y, z = feet
        reach = range(1, WIDEST_ROOM)
        sides = (
            any(on_map((x + n * dx, y + 1, z + n * dz)) in self.built for n in reach)
            for dx, dz in WAYS
        )
        return sum(sides) >= 3

    def _qualities(self, floor: np.ndarray) -> dict[str, float]:
        spots, kinds = np.array(list(self.built)), np.array(list(self.built.values()))
        attached = np.abs(spots[:, None, ::2] - floor[:, ::2]).max(axis=-1).min(axis=-1) <= 2
        masonry = kinds[attached & SOLID[kinds]]
        return {
            "style": float(np.isin(masonry, astuple(self.village.architecture)[:4]).mean()),
            "tidiness": max(1 - (~attached).sum() / 10, 0.0),
            "site": float(self.village.distance_to_house(floor[:, ::2]).min() <= IN_VILLAGE),
            "ornaments": min(np.isin(_ORNAMENTS, kinds[attached]).sum() / 3, 1.0),
            "tour": self._toured(floor[:, ::2].mean(axis=0) + 0.5),
        }

    def _toured(self, middle: np.ndarray) -> float:
        """The share of its sides from which the finished house was looked at."""
        x, z, yaw = np.array(self._views).reshape(-1, 3).T
        towards = np.arctan2(x - middle[0], middle[1] - z)
        distance = np.hypot(x - middle[0], z - middle[1])
        looking = (np.cos(towards - yaw) > 0.75) & (distance > 3) & (distance < 16)
        return (
            len(set(np.floor(towards[looking] / math.tau * TOUR_SIDES) % TOUR_SIDES)) / TOUR_SIDES
        )
