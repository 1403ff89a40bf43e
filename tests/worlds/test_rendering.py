import numpy as np
import pytest

from tests.worlds.scenes import X, Y, Z, hold, meadow, tap
from worlds.actions import Action, Key
from worlds.voxel.blocks import SOLID, TOUCHABLE, Block
from worlds.voxel.camera import Camera
from worlds.voxel.entities import ANIMALS
from worlds.voxel.grid import cast_ray
from worlds.voxel.scenarios import starting_world
from worlds.voxel.view import TAN_HALF_HEIGHT, TAN_HALF_WIDTH

SIZE = (96, 54)


def view(world, camera=None):
    camera = camera or Camera(SIZE)
    frame = np.empty(camera.shape, np.uint8)
    camera.render(world, frame)
    return frame.astype(int)


@pytest.mark.parametrize(
    ("task", "pitch"), [("MakeWaterfall", 0), ("Treechop", -30), ("FindCave", 70)]
)
def test_the_rasteriser_sees_what_cast_rays_see(task, pitch):
    """So culling drops nothing that shows, and there are no seams."""
    world, camera = starting_world(task, 4), Camera(SIZE)
    world.grid.blocks[~SOLID[world.grid.blocks]] = Block.AIR
    world.step(Action(0, pitch, 17))
    view(world, camera)
    ahead = np.array(world.body.gaze)
    right = np.cross(ahead, (0, 1, 0))
    right /= np.linalg.norm(right)
    for (row, column), nearness in np.ndenumerate(camera._canvas.nearness):
        across, down = (2 * column + 1) / SIZE[0] - 1, (2 * row + 1) / SIZE[1] - 1
        ray = (
            ahead
            + right * across * TAN_HALF_WIDTH
            + np.cross(ahead, right) * down * TAN_HALF_HEIGHT
        )
        hit = cast_ray(
            world.grid.blocks, world.body.eye, tuple(ray), 45 / np.linalg.norm(ray), SOLID
        )
        if hit.found:
            assert nearness == pytest.approx(1 / hit.distance, rel=0.02), (row, column)


def test_every_block_shows_and_the_picture_recovers_when_it_goes():
    world = meadow()
    world.step(Action(0, 25, 0))
    empty = view(world)
    for block in (block for block in Block if TOUCHABLE[block] or block == Block.FLOW_3):
        world.landscape.change((X, Y, Z + 2), block)
        assert (view(world) != empty).any(), block
        world.landscape.change((X, Y, Z + 2), Block.AIR)
        assert (view(world) == empty).all(), block


def test_each_animal_looks_different():
    assert len({view(meadow(creatures=[(kind, 0, 4)])).tobytes() for kind in ANIMALS}) == 4


def test_a_cave_is_dark_until_a_torch_lights_it():
    def vault(blocks):
        blocks[X - 4 : X + 5, Z - 4 : Z + 5, Y : Y + 5] = Block.STONE
        blocks[X - 3 : X + 4, Z - 3 : Z + 4, Y : Y + 4] = Block.CAVE_AIR

    world = meadow(vault)
    dark = view(world).mean()
    world.landscape.change((X, Y, Z + 2), Block.TORCH)
    assert dark * 1.2 < view(world).mean() < view(meadow()).mean()


def test_the_cursor_moves_on_an_open_screen():
    world = meadow(oak_log=3)
    tap(world, Key.INVENTORY)
    camera = Camera((640, 360))
    before = view(world, camera)
    world.step(Action(0, -24, 36))
    hold(world, 0)
    rows, columns = np.nonzero((view(world, camera) != before).any(axis=-1))
    assert (rows.min(), columns[rows.argmin()]) == (180 - 160, 320 + 240)
