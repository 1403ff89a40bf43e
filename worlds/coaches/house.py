"""BuildVillageHouse's coach. It stands on a log and builds a cottage round itself, lap by lap."""

import math

import numpy as np

from worlds.actions import Action, Key
from worlds.coaches.coach import LAP, Landmark
from worlds.coaches.laps import lap, lap_is_over
from worlds.coaches.siting import SITING, BuildingCoach
from worlds.playthrough import FINISH
from worlds.teachers.steering import bearing, sidestep
from worlds.voxel.blocks import OBSTACLE, Block
from worlds.voxel.grid import Hit, Position
from worlds.voxel.world import VoxelWorld

_PICKAXE, _AXE, _COBBLESTONE, _LOG, _TORCH, _POPPY = 0, 1, 2, 3, 5, 8  # slots
_ROOF = 2  # its level above the floor
_WALLS = {(1, 2), (0, 2)}  # steps from the middle, the lesser first
# Each lap's pitch, slot, level and places.
_LAPS = {
    "lay_footing": (48.5, _COBBLESTONE, 0, _WALLS),
    "lay_wall": (37.5, _COBBLESTONE, 1, _WALLS),
    "lay_eaves": (16.0, _LOG, _ROOF, _WALLS),
    "roof_corners": (0.0, _LOG, _ROOF, {(1, 1)}),  # first, or the rest would hide them
    "roof": (0.0, _LOG, _ROOF, {(1, 1), (0, 1)}),
}
_ORNAMENTS = {"put_torch": (_TORCH, -40.0), "put_poppy": (_POPPY, 80.0)}  # and the turn to each
_CENTRED = 0.11  # blocks
_OUTSIDE, _TOURING = 4.0, 5.0  # blocks from the middle
_PATIENCE = 240  # steps


class HouseCoach(BuildingCoach):
    OPTIONS = (
        *(*SITING, "rise", *_LAPS, "descend", "cut_doorway", "close_roof"),
        *("leave", "face_house", *_ORNAMENTS, "tour", FINISH),
    )
    TRAVELS = ("move_on",)
    AMPLE = 1_400

    def __init__(self, world: VoxelWorld, rng: np.random.Generator, best: bool) -> None:
        super().__init__(world, rng, best)
        self._skipped = set() if self.usually(0.5) else set(_ORNAMENTS)
        self._skipped |= set() if self.usually(0.5) else {"tour"}
        self._floor = world.body.feet  # the middle of it
        self._door = (0, 1)  # the way to it

    def watch(self) -> None:
        super().watch()
        body = self.world.body
        on_log = OBSTACLE[self.block(self._floor)] and self.distance_to(*self._middle) < 0.9
        if self.option in (*SITING, "rise") and not on_log and body.on_ground:
            self._floor = body.feet
        if self.option == "cut_doorway":
            self._door = ((0, 1), (-1, 0), (0, -1), (1, 0))[round(body.yaw / 90) % 4]

    def landmark(self) -> Landmark | None:
        looking_out = self.world.inventory.selected == _PICKAXE and self.world.body.pitch < 25
        return self.plot_in_view() if looking_out else None

    def next_option(self) -> str:
        option = self.option
        if option in SITING:
            return self.next_in_siting("rise")
        if option == "lay_footing" and not OBSTACLE[self.block(self._floor)]:
            return "rise"
        if not self._is_over():
            return option
        later = self.OPTIONS[self.OPTIONS.index(option) + 1 :]
        return next(each for each in later if each not in self._skipped)

    def _is_over(self) -> bool:
        body, reckoning = self.world.body, self.reckoning
        if self.option in _LAPS:
            return lap_is_over(self)
        if reckoning.lasted >= _PATIENCE:
            return True
        match self.option:
            case "tour":
                return abs(reckoning.turned) >= LAP - 45
            case "rise":
                centred = self.distance_to(*self._middle) < _CENTRED + 0.03
                return body.y == self._floor[1] + 1 and centred
            case "descend":
                return not OBSTACLE[self.block(self._floor)]
            case "cut_doorway":
                return not self._doorway()
            case "close_roof":
                return bool(OBSTACLE[self.block(self._at(0, _ROOF, 0))]) or reckoning.lasted > 40
            case "leave":
                return self.distance_to(*self._middle) >= _OUTSIDE - 0.4
            case "face_house":
                return abs(bearing(body, *self._middle)) < 8
        return reckoning.uses > 0

    def carry_out(self) -> Action:
        if self.option in SITING:
            return self.site()
        if self.option in _LAPS:
            pitch, slot, _, _ = _LAPS[self.option]
            return lap(self, pitch, self.holding(slot), self._is_gap)
        if self.option in _ORNAMENTS:
            return self._decorate(*_ORNAMENTS[self.option])
        action: Action = getattr(self, f"_{self.option}")()
        return action

    @property
    def _middle(self) -> tuple[float, float]:
        return self._floor[0] + 0.5, self._floor[2] + 0.5

    def _at(self, dx: int, level: int, dz: int) -> Position:
        return self._floor[0] + dx, self._floor[1] + level, self._floor[2] + dz

    def _is_gap(self, hit: Hit) -> bool:
        if (cell := self.landing(hit)) is None:
            return False
        _, _, level, places = _LAPS[self.option]
        dx, dy, dz = (abs(a - b) for a, b in zip(cell, self._floor, strict=True))
        return dy == level and (min(dx, dz), max(dx, dz)) in places

    def _rise(self) -> Action:
        """Jump, put a log under the feet, and shuffle to the middle of it."""
        body, hit = self.world.body, self.pointed_at()
        if body.pitch < 85:
            return self.look(95.0, keys=self.holding(_LOG))
        if OBSTACLE[self.block(self._at(0, 1, 0))]:  # one too many
            return Action(self.holding(_AXE) | int(Key.ATTACK))
        if not OBSTACLE[self.block(self._floor)]:
            flower = self.is_weed(hit) and self.landing(hit) != hit.block
            keys = Key.ATTACK if flower else Key.JUMP | Key.USE
            return self.look(95.0, keys=self.holding(_LOG) | keys)
        x, z = self._middle
        off_centre = body.on_ground and self.distance_to(x - body.vx, z - body.vz) > _CENTRED
        return Action(int(Key.SNEAK | sidestep(body, x, z) * off_centre))

    def _descend(self) -> Action:
        hit = self.pointed_at()
        digging = hit.block[::2] == self._floor[::2] and self.block(hit.block) == Block.OAK_LOG
        return self.look(80.0, keys=self.holding(_AXE) | Key.ATTACK * digging)

    def _doorway(self) -> list[Position]:
        """What is still in it, the upper block first."""
        cells = [self._at(2 * self._door[0], level, 2 * self._door[1]) for level in (1, 0)]
        return [cell for cell in cells if OBSTACLE[self.block(cell)]]

    def _turn_to_door(self, blocks_out: float) -> float:
        (x, z), (dx, dz) = self._middle, self._door
        return bearing(self.world.body, x + blocks_out * dx, z + blocks_out * dz)

    def _cut_doorway(self) -> Action:
        left = self._doorway()
        upper = bool(left) and left[0][1] > self._floor[1]
        digging = self.pointed_at().block in left[:1] and not self.creature_in_reach()
        keys = self.holding(_PICKAXE) | Key.ATTACK * digging
        return self.look(6.0 if upper else 33.0, self._turn_to_door(2), keys)

    def _close_roof(self) -> Action:
        ready = self.landing(self.pointed_at()) == self._at(0, _ROOF, 0)
        ready &= self.world.body.pitch < -55
        return self.look(-62.0, keys=self.holding(_LOG) | Key.USE * ready)

    def _leave(self) -> Action:
        turn = self._turn_to_door(self.distance_to(*self._middle) + 2)
        return self.look(12.0, turn, Key.FORWARD * (abs(turn) < 20 and self.world.body.pitch > -20))

    def _face_house(self) -> Action:
        turn = bearing(self.world.body, *self._middle)
        return self.look(8.0, turn if abs(turn) < 50 else 90.0)

    def _decorate(self, slot: int, turn: float) -> Action:
        left = turn - self.reckoning.turned
        ready = abs(left) < 5 and self.world.body.pitch > 43 and not self.reckoning.uses
        return self.look(48.0, left, self.holding(slot) | Key.USE * ready)

    def _tour(self) -> Action:
        """Circle the house sideways, looking at it."""
        body, (x, z) = self.world.body, self._middle
        distance = math.hypot(x - body.x, z - body.z)
        closer, further = distance > _TOURING + 0.5 or body.blocked, distance < _TOURING - 0.8
        keys = Key.LEFT | (Key.FORWARD if closer else Key.BACK * further)
        return self.look(8.0, bearing(body, x, z), keys | Key.JUMP * body.in_water)
