"""Building by turning on the spot: the eyes stay at one pitch, and fill whatever gap they meet."""

from collections.abc import Callable

from worlds.actions import Action, Key
from worlds.coaches.coach import LAP, SWEEP, Coach
from worlds.teachers.steering import MAX_TURN
from worlds.voxel.grid import Hit

_STEADY = 2.0  # degrees from the pitch, within which it builds
_WELL_INSIDE = 3.0  # degrees past a gap's edge
_CHECKING = 70.0  # degrees without a gap, after which it turns faster
_LONGEST = 360  # steps


def lap(coach: Coach, pitch: float, keys: int, is_gap: Callable[[Hit], bool]) -> Action:
    """`keys` are held throughout."""
    if abs(coach.world.body.pitch - pitch) > _STEADY:
        return coach.look(pitch, keys=keys)
    hit = coach.pointed_at()
    if coach.is_weed(hit) and not coach.creature_in_reach():
        return coach.look(pitch, keys=keys | Key.ATTACK)
    cell = coach.landing(hit) if is_gap(hit) and is_gap(coach.pointed_at(-_WELL_INSIDE)) else None
    # A cell that a creature stands in gets one try, and another on the next lap.
    if cell and (coach.reckoning.since_use or not coach.world.landscape.crowded(cell, 1.0)):
        return coach.look(pitch, keys=keys | Key.USE)
    return coach.sweep(pitch, MAX_TURN if coach.reckoning.turned_idly > _CHECKING else SWEEP, keys)


def lap_is_over(coach: Coach) -> bool:
    """It has gone right round and found no gap."""
    return coach.reckoning.turned_idly >= LAP or coach.reckoning.lasted >= _LONGEST
