"""The scripted players by name, and how one of them plays a game through."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from worlds.actions import BIT, Action
from worlds.coaches.animal_pen import AnimalPenCoach
from worlds.coaches.coach import Coach
from worlds.coaches.find_cave import FindCaveCoach
from worlds.coaches.house import HouseCoach
from worlds.coaches.obtaining import DiamondCoach, DiamondShovelCoach, IronIngotCoach
from worlds.coaches.treechop import TreechopCoach
from worlds.coaches.waterfall import WaterfallCoach
from worlds.playthrough import OptionSpan, Playthrough
from worlds.tasks import TaskSpec
from worlds.teachers import animal_pen, house, obtaining, waterfall
from worlds.teachers.animal_pen import AnimalPenTeacher
from worlds.teachers.house import HouseTeacher
from worlds.teachers.obtaining import ObtainingTeacher
from worlds.teachers.pilot import Pilot
from worlds.teachers.waterfall import WaterfallTeacher
from worlds.voxel.game import Game

_RANDOM_KEYS = np.array([bit for key, bit in BIT.items() if key not in ("ESC", "inventory")])
_BUILDERS: dict[str, type[Pilot]] = {
    "MakeWaterfall": WaterfallTeacher,
    "CreateVillageAnimalPen": AnimalPenTeacher,
    "BuildVillageHouse": HouseTeacher,
}
COACHES: dict[str, type[Coach]] = {
    "FindCave": FindCaveCoach,
    "MakeWaterfall": WaterfallCoach,
    "CreateVillageAnimalPen": AnimalPenCoach,
    "BuildVillageHouse": HouseCoach,
    "Treechop": TreechopCoach,
    "ObtainIronIngot": IronIngotCoach,
    "ObtainDiamond": DiamondCoach,
    "ObtainDiamondShovel": DiamondShovelCoach,
}
_OPTIONS = {
    "FindCave": FindCaveCoach.OPTIONS,
    "MakeWaterfall": waterfall.OPTIONS,
    "CreateVillageAnimalPen": animal_pen.OPTIONS,
    "BuildVillageHouse": house.OPTIONS,
}


class Script(Protocol):
    option: str  # what it was doing in its last action

    def act(self) -> Action: ...


class RandomPlayer:
    """Holds random keys for a moment at a time, and stops at a random step."""

    option = "random"

    def __init__(self, max_steps: int, rng: np.random.Generator) -> None:
        self._rng, self._stop_chance = rng, 2 / max_steps
        self._action = Action()

    def act(self) -> Action:
        rng = self._rng
        if rng.random() < self._stop_chance:
            return Action(BIT["ESC"])
        if rng.random() < 0.2:
            keys = _RANDOM_KEYS[rng.random(len(_RANDOM_KEYS)) < 0.3].sum()
            self._action = Action(int(keys), *rng.normal(0, (1.5, 4)).tolist())
        return self._action


def teacher_options(task: TaskSpec) -> tuple[str, ...]:
    """The names that the task's teacher gives to what it is doing."""
    return obtaining.OPTIONS if task.rewarded else _OPTIONS[task.name]


def script_for(name: str, game: Game, *, best: bool = False) -> Script:
    """`random`, or the task's `teacher` or `coach`: at its best, or in the seed's style."""
    rng = np.random.default_rng([game.seed, 1])
    if name == "random":
        return RandomPlayer(game.task.max_steps, rng)
    if name == "teacher" and game.task.rewarded:
        return ObtainingTeacher(game.world, rng, best, game.task)
    if name == "teacher" and game.task.name in _BUILDERS:
        return _BUILDERS[game.task.name](game.world, rng, best)
    return COACHES[game.task.name](game.world, rng, best)


def play_script(
    game: Game, script: Script, before_step: Callable[[Game], None] | None = None
) -> Playthrough:
    options: list[OptionSpan] = []
    while not game.ending:
        action = script.act()
        if not options or options[-1].option != script.option:
            options.append(OptionSpan(game.steps, script.option))
        if before_step:
            before_step(game)
        game.step(action)
    return game.playthrough(options)
