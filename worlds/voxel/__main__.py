"""`python -m worlds.voxel` compiles the kernels now, so that no episode waits for it later."""

from worlds.actions import Action, Key
from worlds.tasks import AGENT_SIZE, TASKS
from worlds.teachers.players import play_script, script_for
from worlds.voxel.camera import Camera
from worlds.voxel.game import Game

for name in ("FindCave", "MakeWaterfall", "CreateVillageAnimalPen"):
    game = Game(TASKS[name], 1)
    play_script(game, script_for("teacher", game, best=True))
for keys in (Key.ATTACK, Key.INVENTORY):
    game.world.step(Action(int(keys)))
    game.observe(Camera(AGENT_SIZE))
