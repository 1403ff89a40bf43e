"""One voxel world in play."""

import math
from collections.abc import Iterable

import numpy as np

from worlds.actions import Action, Key
from worlds.errors import UserError
from worlds.voxel.blocks import DEPTH, FULL_DEPTH
from worlds.voxel.body import Body, move
from worlds.voxel.grid import block_and_light
from worlds.voxel.hands import Hands
from worlds.voxel.inventory import Inventory
from worlds.voxel.items import Stack
from worlds.voxel.landscape import Landscape
from worlds.voxel.mesh import empty_meshes
from worlds.voxel.screens import Screen
from worlds.voxel.terrain import Land
from worlds.voxel.vitals import Vitals

MAX_TURN = 180.0  # degrees a step, as in MineRL's action space


class VoxelWorld:
    def __init__(self, land: Land, kit: Iterable[Stack] = (), yaw: float = 0.0) -> None:
        self.land = land
        self.grid = land.grid
        self.landscape = Landscape(land.grid)
        for species, spot, luck in land.creatures:
            self.landscape.spawn(species, spot, luck)
        self.body = Body(*land.spawn, yaw=yaw, on_ground=True)
        self.inventory = Inventory(kit)
        self.hands = Hands(self.landscape, self.inventory)
        self.screen: Screen | None = None
        self.vitals = Vitals(self.body)
        self.meshes = empty_meshes()
        self.eye_block, self.eye_light = block_and_light(self.grid, *self.body.eye)
        self._held = 0  # the keys of the last step

    def step(self, action: Action) -> None:
        if not math.isfinite(action.pitch + action.yaw):
            raise UserError(f"The camera move ({action.pitch}, {action.yaw}) is not a number.")
        # Actions are stored as float32, so play with exactly the values that a replay will read.
        pitch = float(np.float32(min(max(action.pitch, -MAX_TURN), MAX_TURN)))
        yaw = float(np.float32(min(max(action.yaw, -MAX_TURN), MAX_TURN)))
        keys = int(action.keys)
        pressed, self._held = keys & ~self._held, keys
        if self.screen:
            self._work_screen(self.screen, Action(keys, pitch, yaw), pressed)
            self.body = move(self.grid.blocks, self.body, 0, 0.0, 0.0)
            self.hands.act(self.body, 0, 0)
        else:
            self.body = move(self.grid.blocks, self.body, keys, pitch, yaw)
            self.screen = self.hands.act(self.body, keys, pressed)
        self.landscape.step(self.body, self.inventory)
        self.eye_block, self.eye_light = block_and_light(self.grid, *self.body.eye)
        self.vitals.update(self.body, DEPTH[self.eye_block] == FULL_DEPTH)

    def _work_screen(self, screen: Screen, action: Action, pressed: int) -> None:
        screen.act(action, pressed)
        if pressed & (Key.INVENTORY | Key.ESC):
            screen.close()
            self.screen = None
        while screen.thrown:
            self.hands.throw(screen.thrown.pop(), self.body)
