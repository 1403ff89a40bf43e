"""What a player knows from their own keys and mouse alone. It never reads the world."""

import math

from worlds.actions import BIT, Action, hotbar_slot

TICK = 4  # steps between chances for an option to end
LONG_AGO = 1_000  # steps
# Minecraft's walk on level ground, in blocks a step, and the share of it that is gained in one.
_WALK, _SPRINT, _SNEAK, _PICKUP = 0.216, 0.28, 0.065, 0.454
_FORWARD, _BACK, _LEFT, _RIGHT = (BIT[key] for key in ("forward", "back", "left", "right"))
_SPRINTS, _SNEAKS, _USES, _ATTACKS = (BIT[key] for key in ("sprint", "sneak", "use", "attack"))
_OPENS, _CLOSES = BIT["inventory"], BIT["inventory"] | BIT["ESC"]
_SCREEN = (48.0, 27.0)  # degrees of the mouse from a menu's middle to the edges of the frame


class Reckoning:
    """Angles are in degrees from the first view. Places are rough: a wall does not stop them."""

    def __init__(self) -> None:
        self.steps = 0
        self.pitch = self.yaw = 0.0
        self.turning = 0.0  # a step, smoothed
        self.place = 0j  # real is ahead at the start, and imaginary to the right
        self.slot = 0
        self.cursor: complex | None = None  # the mouse's travel, while a menu is open
        self.since_use = LONG_AGO
        self._velocity = 0j
        self._held = 0
        self.restart()

    def restart(self) -> None:
        """A new option begins."""
        self.lasted = self.uses = 0
        self.turned = 0.0
        self.turned_idly = 0.0  # since the last use, within this option
        self.began_at = self.place

    def note(self, action: Action) -> None:
        keys = action.keys
        pressed, self._held = keys & ~self._held, keys
        self.steps += 1
        self.lasted += 1
        self.since_use += 1
        if self.cursor is not None:
            self._work_menu(self.cursor + complex(action.yaw, action.pitch), pressed)
            return
        if pressed & _OPENS:
            self.cursor = 0j
        self.pitch = min(max(self.pitch + action.pitch, -90.0), 90.0)
        self.yaw += action.yaw
        self.turned += action.yaw
        self.turned_idly += action.yaw
        self.turning += (action.yaw - self.turning) / TICK
        if (slot := hotbar_slot(keys)) is not None:
            self.slot = slot
        if keys & _USES and not keys & _ATTACKS:
            self.uses += 1
            self.since_use, self.turned_idly = 0, 0.0
        self._velocity += _PICKUP * (self._pace(keys) * self._heading() - self._velocity)
        self.place += self._velocity

    def see_menu(self, shown: bool) -> None:
        """The keys alone do not tell whether a click has opened a table or a furnace."""
        if shown != (self.cursor is not None):
            self.cursor = 0j if shown else None

    def way_to(self, place: complex) -> complex:
        """Blocks ahead (real) and to the right (imaginary)."""
        return (place - self.place) / self._heading()

    def _work_menu(self, cursor: complex, pressed: int) -> None:
        across, down = _SCREEN
        cursor = complex(min(max(cursor.real, -across), across), min(max(cursor.imag, -down), down))
        self.cursor = None if pressed & _CLOSES else cursor
        self.uses += bool(pressed & (_USES | _ATTACKS))

    def _heading(self) -> complex:
        yaw = math.radians(self.yaw)
        return complex(math.cos(yaw), math.sin(yaw))

    @staticmethod
    def _pace(keys: int) -> complex:
        ahead = bool(keys & _FORWARD) - bool(keys & _BACK)
        way = complex(ahead, bool(keys & _RIGHT) - bool(keys & _LEFT))
        speed = _SNEAK if keys & _SNEAKS else _SPRINT if keys & _SPRINTS and ahead > 0 else _WALK
        return way and speed * way / abs(way)
