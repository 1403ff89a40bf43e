"""What all coaches share.

A coach keeps no plan. Its action and its next option follow from the option that is running, what
is in view and the player's own reckoning. So a learner has all that it needs to do the same, and
the coach can correct it wherever it has got to.
"""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from worlds.actions import Action, Key
from worlds.playthrough import FINISH
from worlds.reckoning import TICK, Reckoning
from worlds.teachers.steering import MAX_TURN, mouse, walk
from worlds.voxel.blocks import SHAPE, TOUCHABLE, YIELDING, Shape
from worlds.voxel.entities import creature_along
from worlds.voxel.grid import Hit, Position, cast_ray
from worlds.voxel.hands import CREATURE_REACH, REACH
from worlds.voxel.routes import clear_run
from worlds.voxel.world import VoxelWorld

SWEEP = 5.8  # degrees a step
LAP = 365.0
_AIM = 0.6  # share of the remaining angle that is turned in a step
_DETOURS = (0, 20, -20, 40, -40)  # degrees, in order of preference
_TURNING_AWAY = 6  # steps, from what it is stuck on
_OPEN = 5  # blocks ahead


class Manner(NamedTuple):
    sprints: bool = False
    leaps: bool = False  # jumps all the while that it sprints, which is faster still


class Landmark(NamedTuple):
    turn: float  # degrees to the right
    distance: float


class Coach:
    OPTIONS: ClassVar[tuple[str, ...]]  # an episode starts with the first
    TRAVELS: ClassVar[tuple[str, ...]]  # those that have a manner
    AMPLE: ClassVar[int] = 1_000  # steps of practice at a time, which see a short task through
    # A long task is practised in parts: the coach first plays up to so many options alone.
    STAGES: ClassVar[int] = 0
    ROUTINE: ClassVar[tuple[str, ...]] = ()  # options that recur too often to count as stages

    def __init__(self, world: VoxelWorld, rng: np.random.Generator, best: bool) -> None:
        """At its best it does everything well. Otherwise its habits are drawn from `rng`."""
        self.world, self.rng, self.best = world, rng, best
        self.reckoning = Reckoning()
        self.option, self.manner = "", Manner()
        sprints = self.usually(0.6)
        self._pace = Manner(sprints, sprints and self.usually(0.4))
        self.stuck = self._turning_away = self._spun = 0  # steps

    def usually(self, chance: float) -> bool:
        return self.best or self.rng.random() < chance

    def next_option(self) -> str:
        """The running option, or the one that should take over."""
        raise NotImplementedError

    def carry_out(self) -> Action:
        """The running option's next action."""
        raise NotImplementedError

    def landmark(self) -> Landmark | None:
        """What its task has it look out for, if that is in view."""
        raise NotImplementedError

    def watch(self) -> None:
        """Take in the world as the last step left it."""
        body = self.world.body
        stalled = body.blocked and math.hypot(body.vx, body.vz) < 0.03
        self.stuck = self.stuck + 1 if stalled else max(self.stuck - 2, 0)
        self._turning_away = _TURNING_AWAY if self.stuck > 14 else max(self._turning_away - 1, 0)
        self._spun = self._spun + 1 if self.reckoning.turning > 7 else 0

    def advise_option(self) -> tuple[str, Manner]:
        option = self.next_option() if self.option else self.OPTIONS[0]
        if option == self.option:
            return option, self.manner
        return option, self._pace if option in self.TRAVELS else Manner()

    def advise_action(self) -> Action:
        return Action(int(Key.ESC)) if self.option == FINISH else self.carry_out()

    def begin(self, option: str, manner: Manner) -> None:
        if option != self.option:
            self.reckoning.restart()
        self.option, self.manner = option, manner

    def act(self) -> Action:
        """Play by its own advice."""
        self.watch()
        if self.reckoning.steps % TICK == 0:
            self.begin(*self.advise_option())
        action = self.advise_action()
        self.reckoning.note(action)
        return action

    def block(self, cell: Position) -> int:
        return self.world.landscape.block_at(cell)

    def holding(self, slot: int) -> int:
        """The key that selects this slot, unless it is selected."""
        return 0 if self.world.inventory.selected == slot else int(Key.HOTBAR_1) << slot

    def look(self, pitch: float, turn: float = 0.0, keys: int = 0) -> Action:
        """Bring the eyes to `pitch`, and `turn` degrees to the right."""
        return Action(int(keys), mouse(pitch - self.world.body.pitch, _AIM), mouse(turn, _AIM))

    def sweep(self, pitch: float, speed: float = SWEEP, keys: int = 0) -> Action:
        return self.look(pitch, 0.0, keys)._replace(yaw=speed)

    def travel(self, turn: float, pitch: float = 8.0, hurried: bool = True) -> Action:
        if self._turning_away:
            return self.sweep(pitch, MAX_TURN, Key.JUMP * self.world.body.in_water)
        action = walk(self.world, turn, pitch, hurried and self.manner.sprints)
        leaping = self.manner.leaps and action.keys & Key.SPRINT
        return action._replace(keys=action.keys | int(Key.JUMP)) if leaping else action

    def roam(self, towards: float = 0.0, hurried: bool = True) -> Action:
        """Go on, `towards` so many degrees to the right, and round whatever is in the way."""
        body, blocks = self.world.body, self.world.grid.blocks
        if body.in_water and not body.blocked:
            return self.travel(towards)
        runs = [clear_run(blocks, body[:3], body.yaw + towards + d, _OPEN) for d in _DETOURS]
        # Once it turns away from a dead end it keeps turning, or it would swing to and fro.
        if max(runs) <= 2 or (self._spun and runs[0] < 3):
            # After a whole turn there is nothing for it but to jump down, or to swim.
            keys = Key.FORWARD | Key.JUMP if self._spun > 40 else Key.JUMP * body.in_water
            return self.sweep(8.0, MAX_TURN, keys)
        return self.travel(towards + _DETOURS[runs.index(max(runs))], hurried=hurried)

    def pointed_at(self, aside: float = 0.0, down: float = 0.0) -> Hit:
        """What the crosshair is on, or would be on after this turn."""
        body = self.world.body
        gaze = body._replace(yaw=body.yaw + aside, pitch=body.pitch + down).gaze
        return cast_ray(self.world.grid.blocks, body.eye, gaze, REACH, TOUCHABLE)

    def landing(self, hit: Hit) -> Position | None:
        """Where a block would be put."""
        if not hit.found:
            return None
        return hit.block if YIELDING[self.block(hit.block)] else hit.before

    def is_weed(self, hit: Hit) -> bool:
        village = self.world.land.village
        wild = village is None or hit.block not in village.cells
        return hit.found and wild and bool(SHAPE[self.block(hit.block)] == Shape.PLANT)

    def creature_in_reach(self) -> bool:
        body, creatures = self.world.body, self.world.landscape.entities
        return creature_along(creatures, body.eye, body.gaze, CREATURE_REACH) >= 0

    def distance_to(self, x: float, z: float) -> float:
        return math.hypot(x - self.world.body.x, z - self.world.body.z)
