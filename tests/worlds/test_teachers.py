import numpy as np
import pytest

from raters.rubrics import rubric_for
from worlds.actions import Action
from worlds.tasks import TASKS
from worlds.teachers.players import play_script, script_for, teacher_options
from worlds.voxel.blocks import Block
from worlds.voxel.game import Game
from worlds.voxel.grid import HEIGHT
from worlds.voxel.scenarios import starting_world


@pytest.mark.parametrize("name", TASKS)
def test_the_teacher_succeeds_by_keys_and_mouse_alone(name):
    task = TASKS[name]
    game = Game(task, 11)
    taught = play_script(game, script_for("teacher", game, best=True))
    assert {span.option for span in taught.options} <= set(teacher_options(task))
    assert np.abs([taught.actions["pitch"], taught.actions["yaw"]]).max() <= 10

    again = Game(task, 11)  # which no teacher has touched
    for action in taught.actions.tolist():
        again.step(Action(*action))
    replayed = again.playthrough([])
    assert replayed.verdict.success and 8 < replayed.verdict.scores.sum() <= 10.1
    assert list(replayed.verdict.rubric) == list(rubric_for(name).each)
    assert set(replayed.milestones) == {milestone.name for milestone in task.milestones}


@pytest.mark.parametrize(
    "name", ["FindCave", "MakeWaterfall", "CreateVillageAnimalPen", "BuildVillageHouse"]
)
def test_the_teachers_quality_varies_so_that_raters_have_something_to_prefer(name):
    games = (Game(TASKS[name], seed) for seed in range(6))
    scores = [play_script(g, script_for("teacher", g)).verdict.scores.sum() for g in games]
    assert max(scores) > 8 and np.ptp(scores) > 0.3


def test_villages_come_in_five_styles():
    assert (
        len(
            {
                starting_world("BuildVillageHouse", seed).land.village.architecture
                for seed in range(5)
            }
        )
        == 5
    )


def test_rarer_ores_lie_deeper():
    blocks = starting_world("ObtainDiamond", 1).grid.blocks
    levels = [
        np.flatnonzero(blocks == ore) % HEIGHT
        for ore in (Block.COAL_ORE, Block.IRON_ORE, Block.DIAMOND_ORE)
    ]
    coal, iron, diamond = levels
    assert len(coal) > len(iron) > len(diamond) > 0
    assert coal.max() > iron.max() > diamond.max()
