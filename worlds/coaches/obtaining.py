"""The coaches of the tasks that work up from bare hands. The inventory says what comes next.

They carry no tool or table from one use to the next: each is made when it is wanted and goes
straight into the hand, where it can be seen.
"""

from collections import Counter
from typing import ClassVar

from worlds.actions import Action, Key
from worlds.coaches import digging
from worlds.coaches.clicking import CLICKS, HAND, PICKS, click, has_stoked, is_there, on_tick
from worlds.coaches.coach import SWEEP, Landmark
from worlds.coaches.treechop import STOOP, TreechopCoach
from worlds.teachers.steering import MAX_TURN, bearing
from worlds.voxel.blocks import Block
from worlds.voxel.furnace import INPUT, OUTPUT
from worlds.voxel.grid import on_map
from worlds.voxel.items import LOGS, PLANKS
from worlds.voxel.screens import FurnaceScreen, Screen

_WOOD = 10  # logs, which are enough for everything and for a few slips
_DEEP, _ROOMY = 18, 26  # cobblestones: a shaft down to the iron, and then room for a table
_STATIONS = ("crafting_table", "furnace")
_SAWING = {f"pick_{planks}": log for log, planks in zip(LOGS[:3], PLANKS, strict=False)}
_SEQUELS = {
    **dict.fromkeys(PICKS, "take_one"),
    **dict.fromkeys((*_SAWING, "pick_stick"), "take_all"),
    "take_one": "put_in_hand",
    "put_in_hand": "close_menu",
    "load_ore": "load_fuel",
    "load_fuel": "take_ingots",
    "take_ingots": "take_fuel_back",
    "take_fuel_back": "close_menu",
}
_INSISTENT = (*PICKS, "load_ore", "take_ingots")  # these click until the menu shows it has worked
_LATE = ("pick_iron_pickaxe", "pick_diamond_shovel")
_PATIENCE = 140  # steps
_SMELTING = 620  # steps for three ingots. It goes by the clock: the flame is too small to see.
# A straight tunnel would go round the world and into itself.
_LEG, _VEERS = 380, {"veer_left": -1, "veer_right": 1}


class IronIngotCoach(TreechopCoach):
    OPTIONS = (
        *TreechopCoach.OPTIONS,
        *("open_inventory", "close_menu", "set_down", "open_station"),
        *(option for option in CLICKS if option not in _LATE),
        *("dig_down", "tunnel", *_VEERS, "mine_ore"),
    )
    AMPLE = 1_000
    STAGES = 52
    ROUTINE = ("tunnel", *_VEERS)
    INGOTS: ClassVar[int] = 1

    @property
    def _stock(self) -> Counter[str]:
        return self.world.inventory.counts()

    @property
    def _held(self) -> str:
        return self.world.inventory.held.item

    @property
    def _ore(self) -> Block:
        return Block.DIAMOND_ORE if self._held == "iron_pickaxe" else Block.IRON_ORE

    def landmark(self) -> Landmark | None:
        if not self._held.endswith("pickaxe"):
            return super().landmark()
        if self.world.screen or not (spot := digging.ore_in_view(self, self._ore)):
            return None
        return Landmark(bearing(self.world.body, *spot[::2]), self.distance_to(*spot[::2]))

    def next_option(self) -> str:
        option, screen = self.option, self.world.screen
        if screen and option in CLICKS:
            if not self._is_done(screen):
                return option
            if option in _SEQUELS:
                return _SEQUELS[option]
        if screen:
            wanted = self._wanted()
            return wanted if wanted in CLICKS and option != "close_menu" else "close_menu"
        if option in ("chop", "chop_above") and (felling := super().next_option()) != "find_tree":
            return felling
        if option in _VEERS and abs(self.reckoning.turned) < 70:
            return option
        wanted, lasted = self._wanted(), self.reckoning.lasted
        if wanted == option == "find_tree":
            return super().next_option()
        if wanted == option == "tunnel" and lasted >= _LEG and self._held != "wooden_pickaxe":
            return str(self.rng.choice(list(_VEERS)))
        # Where there is no room to set a thing down, it digs some.
        if wanted == option == "set_down" and lasted >= _PATIENCE:
            return "tunnel"
        if (wanted, option) == ("set_down", "tunnel") and lasted < _LEG:
            return option
        return "open_inventory" if wanted in CLICKS else wanted

    def carry_out(self) -> Action:
        option, screen = self.option, self.world.screen
        if option == "open_inventory":
            return Action(Key.HOTBAR_1 << HAND | on_tick(self, Key.INVENTORY * (not screen)))
        if option == "close_menu":
            return Action(on_tick(self, Key.INVENTORY * bool(screen)))
        if screen and option in CLICKS:
            return click(self, screen, option in _INSISTENT and not self._is_done(screen))
        if screen or option in CLICKS:
            return Action()
        match option:
            case "set_down":
                ready = self._held in _STATIONS and abs(self.world.body.pitch - STOOP) < 10
                return self.sweep(STOOP, SWEEP * ready, Key.SNEAK | Key.USE * ready)
            case "open_station":
                facing = self._facing() in (Block.CRAFTING_TABLE, Block.FURNACE)
                return Action(int(Key.USE)) if facing else self.sweep(STOOP)
            case "dig_down":
                return digging.dig_down(self)
            case "tunnel":
                return digging.tunnel(self)
            case "veer_left" | "veer_right":
                return self.sweep(STOOP, MAX_TURN * _VEERS[option])
            case "mine_ore":
                return digging.mine(self, self._ore)
        return super().carry_out()

    def _is_done(self, screen: Screen) -> bool:
        """Whether the running option has done its clicking, or had its chance."""
        option, stock = self.option, self._stock
        if option == "take_ingots":
            return stock["iron_ingot"] >= self.INGOTS or self.reckoning.lasted >= _SMELTING
        if self.reckoning.lasted >= _PATIENCE:
            return True
        if option == "load_fuel":
            return has_stoked(screen)
        if option == "load_ore" or option in _SAWING:
            return not stock[_SAWING.get(option, "iron_ore")]
        if option in PICKS:
            return screen.result.stack.item == PICKS[option]
        return self.reckoning.uses > 0 and is_there(screen, option)

    def _wanted(self) -> str:
        """The option that brings the goal nearer, were the right menu open or shut for it."""
        stock, held, body = self._stock, self._held, self.world.body
        if body.in_water:
            return "find_tree"
        if stock["diamond"] and "pick_diamond_shovel" in self.OPTIONS:
            return self._make("diamond_shovel")
        on_bedrock = body.feet[1] <= 1
        if held == "iron_pickaxe":
            return self._prospect() if on_bedrock or self.option == "mine_ore" else "dig_down"
        if stock["iron_ingot"] >= 3 and "pick_iron_pickaxe" in self.OPTIONS:
            return self._make("iron_pickaxe")
        if self._left_in_furnace() or 0 < stock["iron_ore"] >= self.INGOTS - stock["iron_ingot"]:
            return self._smelt()
        if held == "stone_pickaxe":
            return self._prospect()
        if stock["cobblestone"] >= (3 if stock["stone_pickaxe"] else _ROOMY):
            return self._make("stone_pickaxe")
        if held == "wooden_pickaxe":
            return "tunnel" if stock["cobblestone"] >= _DEEP or on_bedrock else "dig_down"
        if sum(stock[log] for log in LOGS) < _WOOD and not any(stock[each] for each in PLANKS):
            return "find_tree"
        return self._make("wooden_pickaxe")

    def _prospect(self) -> str:
        return "mine_ore" if digging.ore_in_view(self, self._ore) else "tunnel"

    def _smelt(self) -> str:
        if isinstance(self.world.screen, FurnaceScreen):
            return "load_ore"
        if self._held == "furnace":
            return "set_down"
        return "open_station" if self._is_at(Block.FURNACE) else self._make("furnace")

    def _make(self, item: str) -> str:
        """At a table, once there are planks and sticks."""
        stock, screen = self._stock, self.world.screen
        if isinstance(screen, FurnaceScreen):
            return "close_menu"
        for option, log in _SAWING.items():
            if stock[log]:
                return option
        planks = sum(stock[each] for each in PLANKS)
        if stock["stick"] < 2 and item != "furnace":
            return "pick_stick" if planks >= 2 else "find_tree"
        if planks < 3 and item == "wooden_pickaxe":
            return "find_tree"
        if screen and screen.side == 3:
            return f"pick_{item}"
        if self._held == "crafting_table":
            return "set_down"
        if self._is_at(Block.CRAFTING_TABLE):
            return "open_station"
        return "pick_crafting_table" if planks >= 4 else "find_tree"

    def _facing(self) -> int:
        hit = self.pointed_at()
        return self.block(hit.block) if hit.found else Block.AIR

    def _is_at(self, station: Block) -> bool:
        """It faces one, or has just set one down and has not yet looked all round for it."""
        looking = self.option == "open_station" and self.reckoning.lasted < 70
        return self._facing() == station or (
            not self.world.screen and (looking or self.option == "set_down")
        )

    def _left_in_furnace(self) -> bool:
        furnace = self.world.landscape.furnaces.get(on_map(self.pointed_at().block))
        return furnace is not None and any(furnace.slots[n].amount for n in (INPUT, OUTPUT))


class DiamondCoach(IronIngotCoach):
    OPTIONS = (*IronIngotCoach.OPTIONS, _LATE[0])
    STAGES = 70
    INGOTS = 3


class DiamondShovelCoach(DiamondCoach):
    OPTIONS = (*IronIngotCoach.OPTIONS, *_LATE)
