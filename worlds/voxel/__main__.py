"""`python -m worlds.voxel` compiles the kernels now, so that no episode waits for it later."""

import worlds
from worlds.tasks import AGENT_SIZE, TASKS
from worlds.teachers.players import play_script, script_for
from worlds.voxel.game import Game

for task in TASKS.values():
    if "voxel" in task.playable_in:
        game = Game(task, 0)
        play = play_script(game, script_for("teacher", game, best=True))
        list(worlds.replay(task.name, 0, play.actions[:2], AGENT_SIZE))
