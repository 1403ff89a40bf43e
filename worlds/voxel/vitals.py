"""Health and breath: falls and drowning hurt, and time heals."""

import math

from worlds.voxel.body import Body

FULL_HEALTH = 20  # half hearts
FULL_BREATH = 300  # steps
SAFE_FALL = 3  # blocks; each further one costs half a heart
_HEAL_EVERY = 80  # steps
_CHOKE_EVERY = 20


class Vitals:
    def __init__(self, body: Body) -> None:
        self.health = FULL_HEALTH
        self.breath = FULL_BREATH
        self._peak = body.y
        self._steps = 0

    def update(self, body: Body, submerged: bool) -> None:
        self._steps += 1
        if self._steps % _HEAL_EVERY == 0:
            self.health = min(self.health + 1, FULL_HEALTH)

        if body.on_ground and not body.in_water:
            self.health -= max(math.ceil(self._peak - body.y - SAFE_FALL), 0)
        self._peak = body.y if body.on_ground or body.in_water else max(self._peak, body.y)

        self.breath = self.breath - 1 if submerged else min(self.breath + 4, FULL_BREATH)
        if self.breath == -_CHOKE_EVERY:
            self.health, self.breath = self.health - 2, 0
