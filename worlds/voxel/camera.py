"""Looks through the player's eyes: the scene, then the hand, the hotbar and any open screen."""

import math

import numpy as np

from worlds.tasks import VIDEO_SIZE
from worlds.voxel import hud, panels
from worlds.voxel.art.atlas import atlas
from worlds.voxel.inventory import HOTBAR
from worlds.voxel.looks import STANDARD, Look
from worlds.voxel.mesh import BRIGHTNESS
from worlds.voxel.overlays import darken, lay_over, unpack
from worlds.voxel.raster import Canvas
from worlds.voxel.scene import Crack, draw_scene
from worlds.voxel.screens import Screen
from worlds.voxel.vitals import FULL_BREATH
from worlds.voxel.world import VoxelWorld


class Camera:
    """Renders any world at one size. Each thread needs its own."""

    def __init__(self, size: tuple[int, int], look: Look = STANDARD) -> None:
        self.size, self._look = size, look
        width, height = size
        self.shape = (height, width, 3)
        pixels = np.empty((height, width), np.uint32)
        self._canvas = Canvas(
            pixels, np.empty((height, width), np.float32), atlas(look.texture_pack)
        )

    def render(self, world: VoxelWorld, frame: np.ndarray) -> None:
        """Draw into `frame`, a contiguous uint8 array of `shape`."""
        hands, landscape, pixels = world.hands, world.landscape, self._canvas.pixels
        crack = Crack()
        if hands.target:
            x, y, z = hands.target
            crack = Crack((float(x), float(y), float(z)), hands.progress)
        moving = (landscape.entities, world.body, crack, landscape.steps)
        draw_scene(self._canvas, world.grid, world.meshes, *moving)

        inventory, breath, dressed = world.inventory, world.vitals.breath, (self.size, self._look)
        hand = hud.hand(inventory.held.item, hands.swing, *dressed)
        lay_over(pixels, hand, BRIGHTNESS[world.eye_light], 0, 0)
        if world.screen:
            self._draw_screen(world.screen)
        else:
            bubbles = 0 if breath == FULL_BREATH else math.ceil(10 * breath / FULL_BREATH)
            state = (
                tuple(inventory.slots[:HOTBAR]),
                inventory.selected,
                world.vitals.health,
                bubbles,
            )
            lay_over(pixels, hud.status(*state, *dressed), 1.0, 0, 0)
        unpack(pixels.reshape(-1), frame.reshape(-1))

    def _draw_screen(self, screen: Screen) -> None:
        pixels, dressed = self._canvas.pixels, (self.size, self._look)
        darken(pixels.reshape(-1))
        lay_over(pixels, panels.panel(panels.Contents.of(screen), *dressed), 1.0, 0, 0)
        if hovered := screen.hovered():
            lay_over(
                pixels, panels.highlight(self.size), 1.0, *self._shift(hovered.left, hovered.top)
            )
        lay_over(pixels, panels.cursor(screen.carried, *dressed), 1.0, *self._shift(*screen.cursor))

    def _shift(self, x: float, y: float) -> tuple[int, int]:
        """In this frame's pixels, from the middle of the video's frame to (x, y) on it."""
        (width, height), (full_width, full_height) = self.size, VIDEO_SIZE
        return round((x / full_width - 0.5) * width), round((y / full_height - 0.5) * height)
