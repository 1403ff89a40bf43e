"""CreateVillageAnimalPen: a closed, gated pen with two of a kind inside, beside a house."""

import math
from collections import Counter, deque
from dataclasses import dataclass, field

import numpy as np

from worlds.judges.judge import WAYS, VillageJudge
from worlds.playthrough import Ending, Verdict
from worlds.voxel.blocks import OBSTACLE, SWUNG, Block
from worlds.voxel.entities import ANIMALS
from worlds.voxel.grid import Position, on_map
from worlds.voxel.routes import NOWHERE, standable, stride
from worlds.voxel.world import VoxelWorld

LARGEST_PEN = 400  # blocks of ground
BESIDE = 5  # blocks from a house, at most

FENCE_SCORE, FENCES_SCORED = 0.05, 20
SCORES = {
    "closed_pen": 1.5,
    "working_gate": 1.0,
    "two_animals": 2.5,
    "one_kind": 1.0,
    "beside_house": 1.0,
}
STOPPED_SCORE, SPEED_SCORE = 0.5, 1.5


@dataclass(frozen=True)
class Pen:
    ground: frozenset[Position] = frozenset()
    gated: bool = False
    animals: Counter[int] = field(default_factory=Counter)  # by species
    beside_house: bool = False

    def rubric(self) -> dict[str, bool]:
        return {
            "closed_pen": bool(self.ground),
            "two_animals": max(self.animals.values(), default=0) >= 2,
            "one_kind": len(self.animals) == 1,
            "working_gate": self.gated,
            "beside_house": self.beside_house,
        }

    def score(self) -> float:
        return sum(SCORES[key] for key, answer in self.rubric().items() if answer)


class AnimalPenJudge(VillageJudge):
    def __init__(self, world: VoxelWorld, max_steps: int) -> None:
        super().__init__(world, max_steps)
        self._fences_paid = 0

    def watch(self, step: int) -> None:
        super().watch(step)
        if self._fences_paid < min(len(self.built), FENCES_SCORED):
            self._fences_paid += 1
            self.scores[step] += FENCE_SCORE

    def verdict(self, ending: Ending, steps: int) -> Verdict:
        pen = max(self._pens(), key=Pen.score, default=Pen())
        rubric = pen.rubric()
        success = rubric["closed_pen"] and rubric["working_gate"] and rubric["two_animals"]
        last = pen.score()
        if success and ending == Ending.FINISHED:
            last += STOPPED_SCORE + SPEED_SCORE * self.time_left(steps)
        measures = {"pen_area": len(pen.ground), "animals_inside": pen.animals.total()}
        rubric = {"harmed_village": self.harmed, **rubric}
        return self.conclude(steps, success, rubric, measures | self.harm_measures, last)

    def _pens(self) -> list[Pen]:
        """Each patch of ground beside the player's fences from which no animal could walk away."""
        blocks, pens, visited = self.world.grid.blocks, [], set[Position]()
        open_land: set[Position] = set()
        for start in (on_map((x + dx, y, z + dz)) for x, y, z in self.built for dx, dz in WAYS):
            if start not in visited and standable(blocks, *start):
                ground = self._reach(start, open_land)
                visited |= ground
                if not (closed := ground.isdisjoint(open_land) and len(ground) <= LARGEST_PEN):
                    open_land |= ground
                # A village house with its doorway fenced off was not built by the player.
                indoors = not self.village.distance_to_house(np.array([start[::2]]))[0]
                if closed and len(ground) > 1 and not indoors:
                    pens.append(self._describe(frozenset(ground)))
        return pens

    def _reach(self, start: Position, open_land: set[Position]) -> set[Position]:
        """All that can be walked to, or enough of it to show that it is no pen."""
        reached, edge = {start}, deque([start])
        while edge and len(reached) <= LARGEST_PEN:
            x, y, z = here = edge.popleft()
            if here in open_land:
                break
            for dx, dz in WAYS:
                level = stride(self.world.grid.blocks, x, y, z, dx, dz)
                if level != NOWHERE and (at := on_map((x + dx, level, z + dz))) not in reached:
                    reached.add(at)
                    edge.append(at)
        return reached

    def _describe(self, ground: frozenset[Position]) -> Pen:
        heights = {(x, z): y for x, y, z in ground}
        inside: Counter[int] = Counter()
        for species, *spot in self.world.landscape.creatures()[["species", "x", "y", "z"]].tolist():
            x, y, z = on_map((math.floor(spot[0]), math.floor(spot[1]), math.floor(spot[2])))
            if species in ANIMALS and abs(heights.get((x, z), math.inf) - y) <= 1:
                inside[species] += 1
        beside = self.village.distance_to_house(np.array(list(heights))).min() <= BESIDE + 1
        gated = any(self._leads_out(at, block, ground) for at, block in self.built.items())
        return Pen(ground, gated, inside, bool(beside))

    def _leads_out(self, gate: Position, block: Block, ground: frozenset[Position]) -> bool:
        if block not in SWUNG or not OBSTACLE[block]:
            return False
        x, y, z = gate
        for dx, dz in WAYS:
            level = stride(self.world.grid.blocks, x, y, z, dx, dz)
            outside = level != NOWHERE and on_map((x + dx, level, z + dz)) not in ground
            if outside and any(on_map((x - dx, y + dy, z - dz)) in ground for dy in (-1, 0, 1)):
                return True
        return False
