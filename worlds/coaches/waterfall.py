"""MakeWaterfall's coach: walk up to a cliff in view, pour against it, back off, and look.

A fussy one takes the water back if it will not fall far, and tries further on.
"""

import math

import numpy as np

from worlds.actions import Action, Key
from worlds.coaches.coach import Coach, Landmark
from worlds.judges.waterfall import LEAST_DROP
from worlds.playthrough import FINISH
from worlds.teachers.steering import MAX_TURN, angles_to
from worlds.voxel.blocks import OBSTACLE, Block
from worlds.voxel.grid import SIZE, Hit, Point, Position, nearest_offset
from worlds.voxel.world import VoxelWorld

_HEADINGS = np.arange(-42, 43, 7)  # degrees
_AHEAD = len(_HEADINGS) // 2
_RANGES = np.arange(0, 36, 0.4)  # blocks
_CLIFF = 4  # blocks of sheer rock
_AT_ITS_FOOT, _POURING = 2.4, (1.1, 1.9)  # blocks from it
_POURS = ("pour_low", "pour_high")
_SPARE = 13  # degrees by which a learner may aim too low and still get a waterfall
_RAISED, _STEEPEST = -42.0, -75.0
_TO_THE_ZENITH, _LOWERING = 12, 3.2  # steps, and then degrees a step
_PATIENCE = 48  # steps
_FINE_DROP, _FUSSY_TRIES = 4, 2  # after so many pours, any waterfall will do


class WaterfallCoach(Coach):
    OPTIONS = ("seek_cliff", "pour_low", "pour_high", "take_back", "step_back", "frame", FINISH)
    TRAVELS = ("seek_cliff",)
    AMPLE = 600

    def __init__(self, world: VoxelWorld, rng: np.random.Generator, best: bool) -> None:
        super().__init__(world, rng, best)
        self._pour = "pour_high" if self.usually(0.4) else "pour_low"
        self._fussy = self.usually(0.3)
        self._fall: Point | None = None  # its middle
        self._drops: list[int] = []  # of each pour so far

    def watch(self) -> None:
        super().watch()
        deed, body = self.world.hands.deed, self.world.body
        if deed and deed.after == Block.WATER:
            x, y, z = deed.position
            dx, dz = nearest_offset(np.array([x + 0.5 - body.x, z + 0.5 - body.z])).tolist()
            self._fall = (body.x + dx, (y + body.y) / 2, body.z + dz)
            self._drops.append(self._drop_from(deed.position))
        elif deed and deed.before == Block.WATER:
            self._fall = None

    def next_option(self) -> str:
        lasted = self.reckoning.lasted
        if self._fall is None:
            if self.option in _POURS:
                return self.option if lasted < _PATIENCE else "seek_cliff"
            arrived = self.option != "take_back" and lasted >= 8 and self._at_a_cliff()
            return self._pour if arrived else "seek_cliff"
        wanted = _FINE_DROP if len(self._drops) <= _FUSSY_TRIES else LEAST_DROP
        if self.option in _POURS and self._fussy and self._drops[-1] < wanted:
            return "take_back"
        if self.option == "frame":
            return FINISH if lasted >= 16 else "frame"
        far = self.distance_to(*self._fall[::2]) >= 8
        return "frame" if self.option == "step_back" and (far or lasted >= 64) else "step_back"

    def carry_out(self) -> Action:
        body = self.world.body
        if self.option == "seek_cliff":
            return self._seek()
        if self.option == "take_back":  # the eyes have not moved, and one tick is one use
            return Action(int(Key.USE))
        if self._fall is None:
            if self.option == "pour_high":
                return self._pour_from_above()
            return self._aim_up() if self.option == "pour_low" else self.look(0.0)
        if self.option in _POURS:
            return Action()
        down, turn = angles_to(body, self._fall)
        if self.option == "frame":
            return self.look(body.pitch + down, turn, Key.JUMP * body.in_water)
        # From right underneath, the way to face is not to be seen.
        turn *= self.distance_to(*self._fall[::2]) > 1.5
        return self.look(max(body.pitch + down, -20), turn, Key.BACK | Key.JUMP * body.blocked)

    def landmark(self) -> Landmark | None:
        """The middle of the rock that is in view, the nearest counting for most."""
        cliffs = self._cliffs()
        if math.isinf(nearest := cliffs.min()):
            return None
        weights = (nearest / cliffs) ** 3
        return Landmark(float(weights @ _HEADINGS / weights.sum()), nearest)

    def _cliffs(self) -> np.ndarray:
        """The distance along each heading to a cliff that no gulf or hill hides, or infinity."""
        body, yaws = self.world.body, np.radians(self.world.body.yaw + _HEADINGS)[:, None]
        x = np.floor(body.x - np.sin(yaws) * _RANGES).astype(int) % SIZE
        z = np.floor(body.z + np.cos(yaws) * _RANGES).astype(int) % SIZE
        heights = self.world.land.heights[x, z]
        rises, slopes = np.diff(heights), (heights[:, 1:] + 1 - body.eye[1]) / (_RANGES[1:] + 1)
        first = (np.abs(rises) >= _CLIFF).argmax(axis=1)
        at = np.arange(len(first)), first
        seen = slopes[at] >= np.maximum.accumulate(slopes, axis=1)[at]
        return np.where((rises[at] >= _CLIFF) & seen, _RANGES[first + 1], math.inf)

    def _at_a_cliff(self) -> bool:
        """It faces rock squarely enough, and not a corner that it only grazes."""
        ahead = self._cliffs()[_AHEAD - 1 : _AHEAD + 2]
        return bool(ahead[1] <= _AT_ITS_FOOT and ahead.max() <= 2 * _AT_ITS_FOOT)

    def _seek(self) -> Action:
        if self.world.body.pitch < -20:  # it has found nothing to pour against
            return self.sweep(0.0, MAX_TURN)
        if (rock := self.landmark()) is None:
            return self.roam()
        if rock.distance > 6:
            return self.roam(rock.turn)
        return self.travel(rock.turn, 0.0, hurried=False)

    def _pour_from_above(self) -> Action:
        """Look straight up, and bring the eyes down with `use` held.

        The first rock that comes within reach is the highest, however far off the cliff is.
        """
        if self.reckoning.lasted < _TO_THE_ZENITH:
            return Action(self.holding(0), -MAX_TURN)
        return Action(self.holding(0) | int(Key.USE), _LOWERING)

    def _aim_up(self) -> Action:
        """Raise the eyes along the rock until the water would fall far enough, and to spare."""
        body, spare = self.world.body, _SPARE
        if body.pitch < _STEEPEST + 2 or self._drop(self.pointed_at(down=-5)) < LEAST_DROP:
            spare = 4  # it can reach no higher
        drops = [self._drop(self.pointed_at(down=down)) for down in (0, spare)]
        if min(drops) >= LEAST_DROP and body.pitch < _RAISED:
            return Action(self.holding(0) | int(Key.USE))
        ahead, rock = self._cliffs()[_AHEAD], self.landmark()
        nearest, furthest = _POURING
        step = (
            Key.BACK if ahead < nearest else Key.FORWARD * (ahead > furthest and not body.blocked)
        )
        turn = rock.turn if rock and ahead > _AT_ITS_FOOT else 0.0
        action = self.look(_STEEPEST, turn, self.holding(0) | step)
        # Slowly at the last, so as not to overshoot.
        return action._replace(pitch=max(action.pitch, -MAX_TURN if body.pitch > -30 else -3.2))

    def _drop(self, hit: Hit) -> int:
        return self._drop_from(hit.before) if hit.found else 0

    def _drop_from(self, source: Position) -> int:
        x, y, z = source
        return next(n for n in range(y) if OBSTACLE[self.block((x, y - 1 - n, z))])
