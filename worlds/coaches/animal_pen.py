"""CreateVillageAnimalPen's coach: fence a ring near a herd, call it in, and gate the last gap."""

import numpy as np

from worlds.actions import Action, Key
from worlds.coaches.coach import Landmark
from worlds.coaches.laps import lap, lap_is_over
from worlds.coaches.siting import SITING, BuildingCoach
from worlds.playthrough import FINISH
from worlds.teachers.steering import bearing
from worlds.voxel.blocks import SOLID
from worlds.voxel.entities import ANIMALS, FOODS, HEIGHTS
from worlds.voxel.grid import Hit
from worlds.voxel.world import VoxelWorld

_FENCE, _GATE = 0, 1  # slots
_LURES = {
    "offer_wheat": (4, FOODS["wheat"]),
    "offer_carrot": (2, FOODS["carrot"]),
    "offer_seeds": (3, FOODS["wheat_seeds"]),
}
# It lures from the back of the pen, so that the animals end up behind it and hide no gap.
_PACES = {"back_off": Key.BACK, "come_forward": Key.FORWARD}
_PACED = 12  # steps, of which the last two are to come to rest
_LEAST_SIZE = 0.07  # height over distance, below which an animal is not noticed
_IN_VIEW = 48.0  # degrees
_NEAR, _INSIDE = 5.5, 3.0  # blocks
_BUILDING = 26.0  # the pitch at which the crosshair meets level ground 3.3 blocks away
_WATCHING = 15.0
_FENCED = 295.0  # degrees of the ring; gates close the rest
_CALL, _PATIENCE = 128, 220  # steps: before any animal comes, and in all


class AnimalPenCoach(BuildingCoach):
    OPTIONS = (
        *("seek_animals", "call_herd", "step_aside", *SITING, "fence"),
        *("back_off", *_LURES, "come_forward", "set_gates", "mend_fence", "admire", FINISH),
    )
    TRAVELS = ("seek_animals", "move_on")

    def __init__(self, world: VoxelWorld, rng: np.random.Generator, best: bool) -> None:
        super().__init__(world, rng, best)
        self._lingers = not self.usually(0.5)
        self._goes_round_again = self.usually(0.3)

    def landmark(self) -> Landmark | None:
        return next((Landmark(turn, far) for far, _, turn in self._noticed()), None)

    def next_option(self) -> str:
        option, known = self.option, self.reckoning
        if option in SITING:
            return self.next_in_siting("fence")
        then = self.OPTIONS[self.OPTIONS.index(option) + 1]
        match option:
            case "seek_animals":
                over = known.lasted >= 8 and any(_INSIDE < a[0] < _NEAR for a in self._noticed())
            case "call_herd":
                gathered = self._two_have_come(ANIMALS)
                over = (gathered and known.lasted >= 32) or known.lasted >= 60
                then = then if gathered else "seek_animals"
            case "step_aside":
                over = abs(known.place - known.began_at) >= _NEAR
            case "fence":
                over = known.turned >= _FENCED or lap_is_over(self)
            case "back_off" | "come_forward":
                over = known.lasted >= _PACED
            case "set_gates" if self._goes_round_again:
                over = lap_is_over(self)
            case "set_gates" | "mend_fence":
                over, then = lap_is_over(self), "admire" if self._lingers else FINISH
            case "admire":
                over = known.turned >= 300
            case _:
                _, eaters = _LURES[option]
                if self._two_have_come(eaters):
                    return "come_forward"
                coming = any(far < 8 and kind in eaters for far, kind, _ in self._noticed())
                over = known.lasted >= (_PATIENCE if coming else _CALL)
        return then if over else option

    def carry_out(self) -> Action:
        option = self.option
        if option in SITING:
            return self.site()
        if option in _LURES:
            return self.look(_WATCHING, keys=self.holding(_LURES[option][0]))
        if option in _PACES:
            return Action(int(_PACES[option]) * (self.reckoning.lasted < _PACED - 2))
        if option in ("fence", "set_gates", "mend_fence"):
            # Sneaking, so that a click on a gate does not open it.
            slot = _GATE if option == "set_gates" else _FENCE
            return lap(self, _BUILDING, Key.SNEAK | self.holding(slot), self._bare)
        if option == "seek_animals":
            ahead = [turn for far, _, turn in self._noticed() if far > _INSIDE]
            return self.roam(ahead[0] if ahead else self.way_back() * self.strayed)
        if option == "step_aside":  # the herd stays a while where the food was put away
            action = self.site()
            return action._replace(keys=action.keys | self.holding(_FENCE))
        return self._call() if option == "call_herd" else self.sweep(_WATCHING, 3.2)

    def _call(self) -> Action:
        """Show the nearest animal its food, which brings all of its kind."""
        if not (noticed := self._noticed()):
            return self.look(_WATCHING)
        _, kind, turn = noticed[0]
        slot = next(slot for slot, eaters in _LURES.values() if kind in eaters)
        return self.look(_WATCHING, turn / 3, self.holding(slot))

    def _two_have_come(self, kinds: tuple[int, ...]) -> bool:
        come = [kind for far, kind, _ in self._noticed() if far < _INSIDE and kind in kinds]
        return len(come) > len(set(come))

    def _noticed(self) -> list[tuple[float, int, float]]:
        """The distance, kind and bearing of each animal in view, the nearest first."""
        body, seen = self.world.body, []
        for kind, x, z in self.world.landscape.entities[["species", "x", "z"]].tolist():
            distance = self.distance_to(x, z)
            near_enough = kind in ANIMALS and HEIGHTS[kind] > _LEAST_SIZE * distance
            if near_enough and abs(turn := bearing(body, x, z)) < _IN_VIEW:
                seen.append((distance, kind, turn))
        return sorted(seen)

    def _bare(self, hit: Hit) -> bool:
        """Open ground, or a bank that an animal could climb."""
        low = hit.block[1] <= self.world.body.feet[1]
        return hit.found and low and bool(SOLID[self.block(hit.block)]) and hit.distance > 2.5
