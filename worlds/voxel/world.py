"""One voxel world in play, and the camera that looks through the player's eyes."""

import math

import numpy as np

from worlds.actions import Action
from worlds.errors import UserError
from worlds.voxel import hud
from worlds.voxel.blocks import Block
from worlds.voxel.body import Body, move
from worlds.voxel.grid import block_and_light
from worlds.voxel.hands import Hands
from worlds.voxel.mesh import BRIGHTNESS, empty_meshes
from worlds.voxel.overlays import lay_over, unpack
from worlds.voxel.raster import Canvas
from worlds.voxel.scene import Crack, draw_scene
from worlds.voxel.terrain import Land, generate
from worlds.voxel.textures import ATLAS
from worlds.voxel.vitals import FULL_BREATH, Vitals

MAX_TURN = 180.0  # degrees a step, as in MineRL's action space


class VoxelWorld:
    def __init__(self, land: Land, yaw: float = 0.0) -> None:
        self.land = land
        self.grid = land.grid
        self.body = Body(*land.spawn, yaw=yaw, on_ground=True)
        self.hands = Hands()
        self.vitals = Vitals(self.body)
        self.meshes = empty_meshes()
        self.eye_block, self.eye_light = block_and_light(self.grid, *self.body.eye)

    @classmethod
    def from_seed(cls, seed: int) -> "VoxelWorld":
        return cls(generate(seed), yaw=float(seed * 137 % 360))

    def step(self, action: Action) -> None:
        if not math.isfinite(action.pitch + action.yaw):
            raise UserError(f"The camera move ({action.pitch}, {action.yaw}) is not a number.")
        pitch = min(max(action.pitch, -MAX_TURN), MAX_TURN)
        yaw = min(max(action.yaw, -MAX_TURN), MAX_TURN)
        # Actions are stored as float32, so play with exactly the values that a replay will read.
        pitch, yaw = float(np.float32(pitch)), float(np.float32(yaw))
        self.body = move(self.grid.blocks, self.body, action.keys, pitch, yaw)
        self.hands.act(self.grid, self.body, action.keys)
        self.eye_block, self.eye_light = block_and_light(self.grid, *self.body.eye)
        self.vitals.update(self.body, self.eye_block == Block.WATER)


class Camera:
    """Renders any world at one size. Each thread needs its own."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        width, height = size
        self.shape = (height, width, 3)
        pixels = np.empty((height, width), np.uint32)
        self._canvas = Canvas(pixels, np.empty((height, width), np.float32), ATLAS)

    def render(self, world: VoxelWorld, frame: np.ndarray) -> None:
        """Draw into `frame`, a contiguous uint8 array of `shape`."""
        hands = world.hands
        crack = Crack()
        if hands.target:
            x, y, z = hands.target
            crack = Crack((float(x), float(y), float(z)), hands.progress)
        draw_scene(self._canvas, world.grid, world.meshes, world.body, crack)

        pixels, breath = self._canvas.pixels.reshape(-1), world.vitals.breath
        hand = hud.hand(hands.hotbar[hands.selected].item, hands.swing, self.size)
        lay_over(pixels, hand, BRIGHTNESS[world.eye_light])
        bubbles = 0 if breath == FULL_BREATH else math.ceil(10 * breath / FULL_BREATH)
        state = (tuple(hands.hotbar), hands.selected, world.vitals.health, bubbles)
        lay_over(pixels, hud.status(*state, self.size), 1.0)
        unpack(pixels, frame.reshape(-1))
